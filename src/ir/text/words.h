#pragma once

#include <algorithm>

#include "ir/mir/source_text.h"
#include "ir/text/fields.h"

// The small pieces that the readers of a module and of a function's body share.
namespace swell::text {
/// Removes a quoted string from the front of `text`, and returns its bytes.
std::string takeQuoted(const SourceText& source, std::string_view& text);
int64_t numberIn(const SourceText& source, std::string_view word);
/// The number of `word` among an enumeration's `words`.
int64_t valueNamed(const SourceText& source, std::string_view word, std::string_view words);

template <class Owner>
void readField(const SourceText& source, std::string_view word, Owner& owner) {
  const size_t equals = word.find('=');
  const std::span fields = fieldsOf<Owner>();
  const auto field = std::ranges::find(fields, word.substr(0, equals), &Field<Owner>::name);
  if (field == fields.end()) source.reject(word, "'{}' is no field of this line", word.substr(0, equals));
  if (equals == word.npos && !field->isSwitch) source.reject(word, "'{}' needs a value", word);
  int64_t value = 1;
  if (const std::string_view spelt = word.substr(equals + 1); equals != word.npos)
    value = field->words.empty() ? numberIn(source, spelt) : valueNamed(source, spelt, field->words);
  field->set(owner, value);
  if (field->get(owner) != value) source.reject(word, "{} is out of range for '{}'", value, field->name);
}

template <class Owner>
Owner& readFields(const SourceText& source, std::string_view words, Owner& owner) {
  for (words = trimmed(words); !words.empty();) readField(source, takeWord(words), owner);
  return owner;
}
}  // namespace swell::text
