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
constexpr uint64_t kMostPackets = 256, kReadyFlag = uint64_t{1} << 32, kPrintfService = 2;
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

uint64_t Hostcall::mapBuffer(Memory& memory, uint64_t waves) {
  packets_ = std::bit_ceil(std::min(waves + 1, kMostPackets));
  const size_t firstPayload = FirstHeader + packets_ * HeaderWords;
  buffer_.resize(firstPayload + packets_ * kPayloadWords);
  const uint64_t address = memory.reserve(8 * buffer_.size());
  memory.mapAt(address, {reinterpret_cast<uint8_t*>(buffer_.data()), 8 * buffer_.size()}, true, "the hostcall buffer");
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

uint64_t Hostcall::mapPrintfBuffer(Memory& memory) {
  printfBuffer_.resize(kPrintfBufferBytes);
  const uint32_t header[] = {0, kPrintfBufferBytes - kPrintfHeaderBytes};
  std::memcpy(printfBuffer_.data(), header, sizeof header);
  return memory.mapBuffer(printfBuffer_, "the printf buffer");
}

void Hostcall::serve(Observer* observer) {
  if (buffer_.empty()) return;
  uint64_t link = std::exchange(buffer_[ReadyStack], 0);
  for (uint64_t served = 0; link && served < packets_; ++served) {
    const uint64_t packet = link & (packets_ - 1);
    uint64_t* const header = &buffer_[FirstHeader + packet * HeaderWords];
    if (const auto service = static_cast<uint32_t>(header[ServiceAndControl]); service != kPrintfService)
      fault("asks the host for service {}, but the simulator only prints", service);
    uint64_t* const payload = &buffer_[FirstHeader + packets_ * HeaderWords + packet * kPayloadWords];
    for (const unsigned lane : LanesOf(header[ActiveLanes]))
      serveLane({payload + lane * kSlotsPerLane, kSlotsPerLane}, observer);
    header[ServiceAndControl] &= ~kReadyFlag;
    link = header[Next];
  }
}

void Hostcall::serveLane(std::span<uint64_t> slots, Observer* observer) {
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
  if (printfBuffer_.empty() || !observer) return;
  uint32_t used = 0;
  std::memcpy(&used, printfBuffer_.data(), 4);
  std::string_view rest(reinterpret_cast<const char*>(&printfBuffer_[kPrintfHeaderBytes]),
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
