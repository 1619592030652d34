// Union-find with offsets. Each value starts as a web of its own, and the affinities are taken in order: those that are
// required, then the copies of inner loops, wide ones first. An affinity fixes how far one web is shifted against the
// other. They merge if the alignments agree and no two columns that then coincide are live at once with different
// contents. A column is a sorted list of segments, so a merge inserts the shorter list into the longer.
#include "gcn/regalloc/webs.h"

#include <algorithm>
#include <cstring>

namespace swell::regalloc {
namespace {
/// Tuples that overlap only in part make a web wider than either. Beyond this, that costs more than the copies do.
constexpr int kWidestOverlap = 8;

/// The first of the segments that ends after `point`.
const Segment* firstEndingAfter(const Segment* begin, const Segment* end, uint32_t point) {
  if (begin == end || end[-1].end <= point) return end;
  return std::partition_point(begin, end, [&](const Segment& segment) { return segment.end <= point; });
}

/// Lower comes first: what is required, then inner loops, then wide copies.
uint64_t rankOf(const Affinity& affinity) {
  using Kind = Affinity::Kind;
  if (affinity.kind == Kind::Required || affinity.kind == Kind::MatrixAddend) return uint64_t(affinity.kind);
  return uint64_t(affinity.kind) << 16 | (255U - affinity.loopDepth) << 8 | (255U - affinity.dwords);
}
}  // namespace

Webs::Webs(const Allocation& allocation, const Liveness& liveness, const Constraints& constraints) {
  const Function& function = allocation.function;
  members_.resize(function.valueCount());
  webs_.resize(function.valueCount());
  columns_.reserve(liveness.dwordCount() + liveness.dwordCount() / 8);
  columns_.resize(liveness.dwordCount());
  for (uint32_t dword = 0; dword < liveness.dwordCount(); ++dword)
    columns_[dword] = {liveness.segments(dword).data(), uint32_t(liveness.segments(dword).size())};
  for (uint32_t id = 0; id < function.valueCount(); ++id) {
    const Value& value = function.values[id];
    const Role role = allocation.roles[id];
    const auto align = uint8_t(role.isInMemory ? 1 : tupleAlignment(value.bank, value.dwords, allocation.target));
    members_[id].web = id;
    webs_[id] = {liveness.dwordIndex(id), value.dwords, align, 0, value.bank, role, {}};
  }

  for (const Placeholder& placeholder : constraints.placeholders) {
    const uint32_t dword = liveness.dwordIndex(placeholder.of.value, placeholder.of.dword);
    insert(columns_[dword], {placeholder.point, placeholder.point + 1, dword});
  }

  std::vector<uint64_t> ranked(constraints.affinities.size());
  for (size_t at = 0; at < ranked.size(); ++at) ranked[at] = rankOf(constraints.affinities[at]) << 32 | at;
  std::sort(ranked.begin(), ranked.end());
  for (const uint64_t entry : ranked) {
    const Affinity& affinity = constraints.affinities[uint32_t(entry)];
    if (!tryMerge(affinity) && affinity.kind == Affinity::Kind::MatrixAddend) keepAddendAlive(affinity);
  }

  std::vector<Member> resolved(members_.size());
  for (uint32_t id = 0; id < members_.size(); ++id) resolved[id] = find(id);
  members_.swap(resolved);
  std::vector<bool> isListed(members_.size());
  order_.reserve(constraints.definitionOrder.size());
  for (const uint32_t value : constraints.definitionOrder) {
    const uint32_t web = members_[value].web;
    if (!isListed[web]) order_.push_back(web);
    isListed[web] = true;
  }
}

Webs::Member Webs::find(uint32_t value) {
  int32_t column = 0;
  while (members_[value].web != value) {
    Member& link = members_[value];
    if (const Member& parent = members_[link.web]; parent.web != link.web)
      link = {parent.web, link.column + parent.column};
    column += link.column;
    value = link.web;
  }
  return {value, column + members_[value].column};
}

bool Webs::tryMerge(const Affinity& affinity) {
  const Member to = find(affinity.to.value), from = find(affinity.from.value);
  // Where the first column of the result's web falls among those of the source's.
  const int shift = from.column + int(affinity.from.dword) - to.column - int(affinity.to.dword);
  if (to.web == from.web) return shift == 0;
  if (affinity.kind != Affinity::Kind::Required && !mayMerge(webs_[from.web], webs_[to.web], shift)) return false;
  if (webs_[to.web].width > webs_[from.web].width) {
    merge(to.web, from.web, -shift);
  } else {
    merge(from.web, to.web, shift);
  }
  return true;
}

bool Webs::mayMerge(const Web& kept, const Web& added, int shift) const {
  if (kept.role.isInMemory != added.role.isInMemory || kept.role.isWholeWave != added.role.isWholeWave) return false;
  if (kept.role.fixed != Reg::None || added.role.fixed != Reg::None) return false;
  const int first = std::max(shift, 0), end = std::min<int>(kept.width, shift + added.width);
  const int width = kept.width + added.width - (end - first);
  if (width > std::max<int>({kept.width, added.width, kWidestOverlap})) return false;
  if ((kept.phase + shift - added.phase) & (std::min(kept.align, added.align) - 1)) return false;
  for (int column = first; column < end; ++column)
    if (collide(columns_[kept.firstColumn + unsigned(column)], columns_[added.firstColumn + unsigned(column - shift)]))
      return false;
  return true;
}

bool Webs::collide(const Column& left, const Column& right) {
  const Column& few = left.count < right.count ? left : right;
  const Column& many = left.count < right.count ? right : left;
  const Segment* const end = many.data + many.count;
  const Segment* next = many.data;
  for (const Segment& segment : std::span(few.data, few.count)) {
    next = firstEndingAfter(next, end, segment.start);
    for (const Segment* other = next; other != end && other->start < segment.end; ++other)
      if (other->content != segment.content) return true;
  }
  return false;
}

void Webs::merge(uint32_t keptId, uint32_t addedId, int shift) {
  Web& kept = webs_[keptId];
  const Web& added = webs_[addedId];
  if (shift < 0 || shift + added.width > kept.width) {
    const int left = std::max(-shift, 0), width = std::max<int>(kept.width, shift + added.width) + left;
    const auto first = uint32_t(columns_.size());
    columns_.resize(first + unsigned(width));
    std::copy_n(columns_.begin() + kept.firstColumn, kept.width, columns_.begin() + first + left);
    kept.firstColumn = first;
    kept.width = uint8_t(width);
    kept.phase = uint8_t((kept.phase - left) & (kept.align - 1));
    members_[keptId].column += left;
    shift += left;
  }
  if (added.align > kept.align) {
    kept.align = added.align;
    kept.phase = uint8_t((added.phase - shift) & (added.align - 1));
  }
  kept.role.needsLowHalf |= added.role.needsLowHalf;
  kept.role.isWholeWave |= added.role.isWholeWave;
  for (unsigned column = 0; column < added.width; ++column) {
    Column& into = columns_[kept.firstColumn + unsigned(shift) + column];
    Column other = columns_[added.firstColumn + column];
    if (other.count > into.count) std::swap(into, other);
    for (const Segment& segment : std::span(other.data, other.count)) insert(into, segment);
  }
  members_[addedId] = {keptId, members_[addedId].column + shift - members_[keptId].column};
}

void Webs::insert(Column& column, Segment segment) {
  if (column.count >= column.capacity) {
    column.capacity = 2 * column.count + 2;
    void* const grown = arena_.allocate(column.capacity * sizeof(Segment));
    if (column.count) std::memcpy(grown, column.data, column.count * sizeof(Segment));
    column.data = static_cast<Segment*>(grown);
  }
  Segment* const begin = const_cast<Segment*>(column.data);  // NOLINT(*-const-cast): it is the arena's by now
  Segment* const end = begin + column.count;
  Segment* first = begin + (firstEndingAfter(begin, end, segment.start) - begin);
  if (first != begin && first[-1].end == segment.start && first[-1].content == segment.content) --first;
  Segment* last = first;
  for (; last != end && last->start < segment.end + (last->content == segment.content); ++last) {
    segment.start = std::min(segment.start, last->start);
    segment.end = std::max(segment.end, last->end);
  }
  if (last != first + 1) std::memmove(first + 1, last, size_t(end - last) * sizeof(Segment));
  *first = segment;
  column.count = uint32_t(column.count + 1 - (last - first));
}

void Webs::closeHoles(const Web& web) {
  for (Column& column : std::span(columns_).subspan(web.firstColumn, web.width))
    if (column.count > 1) insert(column, {column.data[0].start, column.data[column.count - 1].end});
}

void Webs::keepAddendAlive(const Affinity& affinity) {
  const Member from = find(affinity.from.value);
  for (unsigned dword = 0; dword < affinity.dwords; ++dword) {
    Column& column = columns_[webs_[from.web].firstColumn + unsigned(from.column) + affinity.from.dword + dword];
    const Segment* const last = firstEndingAfter(column.data, column.data + column.count, affinity.point - 1);
    if (last != column.data + column.count && last->end == affinity.point)
      insert(column, {affinity.point, affinity.point + 1, last->content});
  }
}
}  // namespace swell::regalloc
