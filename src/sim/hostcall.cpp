#include "sim/hostcall.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "sim/printf_format.h"
#include "sim/simulate.h"
#include "sim/wave.h"

namespace swell::sim {
namespace {
// The buffer, in words of 64 bits: its own fields, the doorbell's signal, a header for each packet, and their payloads.
enum Word : size_t {
  Headers,
  Payloads,
  Doorbell,
  FreeStack,
  ReadyStack,
  IndexMask,
  Mailbox,
  Signal = 8,
  FirstHeader = 16
};
enum SignalWord : size_t { Kind, Value, MailboxAddress };
enum HeaderWord : size_t { Next, ActiveLanes, ServiceAndControl, HeaderWords };
constexpr size_t kSlotsPerLane = 8, kPayloadWords = kMaxLanes * kSlotsPerLane;
constexpr uint64_t kMostPackets = 256, kReadyFlag = uint64_t{1} << 32;
constexpr uint32_t kPrintfService = 2, kMemoryService = 3;
/// The device library finds a slab of the heap by rounding an address down.
constexpr uint64_t kSlabBytes = 2 << 20;
constexpr uint32_t kPrintfBufferBytes = 1 << 20, kPrintfHeaderBytes = 8;
constexpr size_t kLongestMessage = 1 << 20;

/// The first slot of a lane: a message comes in pieces of up to seven words.
struct MessagePiece {
  uint64_t begins : 1, ends : 1, reserved : 3, words : 3, id : 56;
};

/// One entry of the metadata is "ID:COUNT:SIZE:...:FORMAT", with the format's special characters escaped.
struct PrintfRecord {
  explicit PrintfRecord(std::string_view text) {
    const auto next = [&] {
      uint32_t number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      text.remove_prefix(std::min(text.find(':'), text.size() - !text.empty()) + !text.empty());
      return number;
    };
    id = next();
    for (uint32_t count = next(); count && !text.empty(); --count) sizes.push_back(next());
    for (size_t at = 0; at < text.size(); ++at) {
      const size_t escape =
          text[at] == '\\' && at + 1 < text.size() ? std::string_view("abfnrtv7").find(text[at + 1]) : text.npos;
      format += escape == text.npos ? text[at] : "\a\b\f\n\r\t\v:"[escape];
      if (escape != text.npos) at += format.back() == ':' ? 2 : 1;
    }
  }

  uint32_t id;
  std::vector<uint32_t> sizes;
  std::string format;
};
}  // namespace

uint64_t Hostcall::mapBuffer(uint64_t waves) {
  packets_ = std::bit_ceil(std::min(waves + 1, kMostPackets));
  const size_t firstPayload = FirstHeader + packets_ * HeaderWords;
  const size_t words = firstPayload + packets_ * kPayloadWords;
  record_.emplace(device_.memory(), 8 * words, Record::Access::Writable, "the hostcall buffer");
  buffer_ = {reinterpret_cast<uint64_t*>(record_->bytes().data()), words};
  std::fill_n(buffer_.begin(), firstPayload, 0);
  const uint64_t address = record_->address();
  buffer_[Headers] = address + 8 * FirstHeader;
  buffer_[Payloads] = address + 8 * firstPayload;
  buffer_[Doorbell] = address + 8 * Signal;
  buffer_[IndexMask] = packets_ - 1;
  buffer_[size_t{Signal} + Kind] = 1;
  // With a mailbox, the device follows each packet with an interrupt.
  buffer_[size_t{Signal} + MailboxAddress] = address + 8 * Mailbox;
  // A link is an index with a tag above it, and 0 ends a stack.
  for (uint64_t packet = 1; packet < packets_; ++packet)
    buffer_[FirstHeader + packet * HeaderWords + Next] = packets_ + packet - 1;
  buffer_[FreeStack] = 2 * packets_ - 1;
  return address;
}

uint64_t Hostcall::mapPrintfBuffer() {
  printfBuffer_.emplace(device_.memory(), kPrintfBufferBytes, Record::Access::Writable, "the printf buffer",
                        Placement::Straddling);
  const uint32_t header[] = {0, kPrintfBufferBytes - kPrintfHeaderBytes};
  std::memcpy(printfBuffer_->bytes().data(), header, sizeof header);
  return printfBuffer_->address();
}

void Hostcall::serve(Observer* observer) {
  if (buffer_.empty()) return;
  uint64_t link = std::exchange(buffer_[ReadyStack], 0);
  for (uint64_t served = 0; link && served < packets_; ++served) {
    const uint64_t packet = link & (packets_ - 1);
    uint64_t* const header = &buffer_[FirstHeader + packet * HeaderWords];
    const auto service = static_cast<uint32_t>(header[ServiceAndControl]);
    if (service != kPrintfService && service != kMemoryService)
      fault("asks the host for service {}, but the simulator only prints and allocates", service);
    uint64_t* const payload = &buffer_[FirstHeader + packets_ * HeaderWords + packet * kPayloadWords];
    for (const unsigned lane : LanesOf(header[ActiveLanes])) {
      const std::span<uint64_t> slots(payload + lane * kSlotsPerLane, kSlotsPerLane);
      service == kPrintfService ? print(slots, observer) : changeHeap(slots);
    }
    header[ServiceAndControl] &= ~kReadyFlag;
    link = header[Next];
  }
}

/// The slots are an address to free, or 0 and a size to allocate. The first takes the answer.
void Hostcall::changeHeap(std::span<uint64_t> slots) {
  if (slots[0]) {
    if (!device_.free(slots[0])) fault("frees 0x{:x}, which is no allocation", slots[0]);
    return;
  }
  try {
    slots[0] = device_.allocate(slots[1], kSlabBytes, "a part of the heap");
  } catch (const std::bad_alloc&) {
    slots[0] = 0;
  }
}

void Hostcall::print(std::span<uint64_t> slots, Observer* observer) {
  auto piece = std::bit_cast<MessagePiece>(slots[0]);
  if (piece.begins) {
    piece.id = nextMessage_++;
    openMessages_[piece.id];
  }
  const auto message = openMessages_.find(piece.id);
  if (message == openMessages_.end()) fault("continues a message to the host that was never begun");
  std::string& bytes = message->second.append(reinterpret_cast<const char*>(&slots[1]), 8 * piece.words);
  if (bytes.size() > kLongestMessage) fault("sends the host a message of more than {} bytes", kLongestMessage);
  piece.begins = 0;
  slots[0] = std::bit_cast<uint64_t>(piece);
  if (!piece.ends) return;

  // A word that names the stream, then the format, then the arguments.
  PrintfArguments arguments(std::string_view(bytes).substr(std::min<size_t>(8, bytes.size())));
  const std::string_view pattern = arguments.takeString();
  const std::string text = formatLikePrintf(pattern, arguments);
  if (observer) observer->print(text, bytes[0] & 1);
  slots[0] = text.size();
  openMessages_.erase(message);
}

void Hostcall::flushPrintfBuffer(std::span<const std::string> formats, Observer* observer) const {
  if (!printfBuffer_ || !observer) return;
  const std::span<const uint8_t> bytes = printfBuffer_->bytes();
  uint32_t used = 0;
  std::memcpy(&used, bytes.data(), 4);
  std::string_view rest(reinterpret_cast<const char*>(&bytes[kPrintfHeaderBytes]),
                        std::min(used, kPrintfBufferBytes - kPrintfHeaderBytes));
  const std::vector<PrintfRecord> records(formats.begin(), formats.end());
  while (rest.size() >= 4) {
    uint32_t id = 0;
    std::memcpy(&id, rest.data(), 4);
    const auto record = std::ranges::find(records, id, &PrintfRecord::id);
    if (record == records.end()) fail("the kernel prints with format {}, which the metadata does not have", id);
    PrintfArguments arguments(rest.substr(4), record->sizes);
    observer->print(formatLikePrintf(record->format, arguments), false);
    size_t recordBytes = 4;
    for (const uint32_t size : record->sizes) recordBytes += size;
    rest.remove_prefix(std::min(recordBytes, rest.size()));
  }
}
}  // namespace swell::sim
