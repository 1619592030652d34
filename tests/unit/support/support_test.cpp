#include <gtest/gtest.h>

#include "support/error.h"
#include "support/small_vector.h"

namespace swell {
TEST(Format, ReplacesPlaceholdersInOrder) { EXPECT_EQ(format("{} {:x} {}{{ }}", -3, 255U, "a"), "-3 ff a{ }"); }

TEST(Error, NamesFileFunctionAndCause) {
  const Error error{.message = "too big", .file = "a.ll", .function = "kernel 'k'", .notes = {"shrink it"}};
  EXPECT_EQ(error.render(), "a.ll: error: in kernel 'k': too big\na.ll: note: shrink it\n");
}

TEST(SmallVector, KeepsItsElementsWhenItOutgrowsItsInlineRoom) {
  SmallVector<int, 2> numbers{1, 2};
  numbers.insertAt(1, 7);
  numbers.eraseAt(0);
  const SmallVector<int, 2> moved = std::move(numbers);
  ASSERT_EQ(moved.size(), 2U);
  EXPECT_EQ(moved[0], 7);
  EXPECT_EQ(moved.indexOf(2), 1U);
}
}  // namespace swell
