#include "r600/form_clauses.h"

#include <algorithm>

#include "r600/block_lives.h"
#include "r600/clause_writer.h"
#include "r600/edge_moves.h"
#include "r600/known_constants.h"
#include "r600/operands.h"
#include "r600/schedule.h"
#include "r600/shorten_lives.h"
#include "r600/structure.h"

namespace swell::r600 {
namespace {
/// Arms up to this size take fewer cycles than the two changes of clause that a branch costs.
constexpr unsigned kMaxPredicatedWords = 32;
constexpr unsigned kMaxPredicatedPieces = 12;

using Kind = Piece::Kind;

/// The setter that holds where this one does not.
Candidate opposite(Candidate setter) {
  using enum R600Op;
  R600Op& op = setter.inst.op;
  constexpr R600Op kOpposites[][2] = {
      {PredSeteInt, PredSetneInt}, {PredSete, PredSetne}, {PredSetgtInt, PredSetgeInt}, {PredSetgtUint, PredSetgeUint}};
  for (const auto& [one, other] : kOpposites) {
    if (op != one && op != other) continue;
    op = op == one ? other : one;
    std::swap(setter.inst.sources[0], setter.inst.sources[1]);
    std::swap(setter.literals[0], setter.literals[1]);
    return setter;
  }
  SWELL_UNREACHABLE("a predicate setter with an opposite");
}

/// Turns the pieces of the structure into control-flow instructions. A branch's setter, its clause's push and its jump
/// are only ever made here, and together.
class FlowLowering {
 public:
  FlowLowering(const Function& function, const Structure& structure, const ValueTable& values, const Schedule& schedule)
      : function_(function),
        pieces_(structure.pieces),
        values_(values),
        schedule_(schedule),
        moves_(function, values) {}

  /// Returns the entries that the branch stack needs.
  uint32_t writeTo(Symbol& symbol) {
    for (uint32_t at = 0; at < pieces_.size(); ++at) at = lower(at);
    writer_.finish(symbol);
    return stackEntries_;
  }

 private:
  struct OpenIf {
    uint32_t end;
    bool isPredicated;
    bool skipsElse;
    uint32_t lastJump = 0;  ///< the JUMP or ELSE that waits for its target
  };
  struct OpenLoop {
    uint32_t start;
    size_t firstBreak;
  };

  /// Returns the last piece that it has dealt with.
  uint32_t lower(uint32_t at) {
    const Piece& piece = pieces_[at];
    const bool admitsOtherLanes = piece.kind == Kind::Else || piece.kind == Kind::EndIf || piece.kind == Kind::Loop ||
                                  piece.kind == Kind::EndLoop;
    if (admitsOtherLanes) constants_.clear();
    switch (piece.kind) {
      case Kind::Block: addBlock(piece.block); break;
      case Kind::Edge: addMoves(moves_.of(piece)); break;
      case Kind::If:
      case Kind::IfHeadedFor: return startIf(at);
      case Kind::Else:
        if (ifs_.back().skipsElse) return ifs_.back().end - 1;
        startElse();
        break;
      case Kind::EndIf: endIf(); break;
      case Kind::Loop:
        loops_.push_back({writer_.addFlow({FlowOp::LoopStart}), breaks_.size()});
        noteStack(0);
        break;
      case Kind::EndLoop: endLoop(); break;
      case Kind::BreakIf: breakIf(piece); break;
      case Kind::BreakIfHeadedPast: breakUnless(opposite(testOfHeading(R600Op::PredSetgtUint, piece.block))); break;
    }
    return at;
  }

  void addBlock(BlockId block) {
    constants_.forgetWrittenBy(schedule_, block);
    for (const Run& run : schedule_.runsOf(block)) {
      switch (run.kind) {
        case Run::Kind::Groups: writer_.addGroups(groupsOf(run)); break;
        case Run::Kind::Fetches: writer_.addFetches(std::span(schedule_.fetches).subspan(run.first, run.count)); break;
        case Run::Kind::Barrier: writer_.addBarrier(); break;
        case Run::Kind::RatWrite:
          writer_.addFlow(
              {.op = run.rat.op == RatOp::StoreRaw ? FlowOp::MemRatCacheless : FlowOp::MemRat, .rat = run.rat});
          if (run.rat.isAcknowledged) writer_.addFlow({FlowOp::WaitAck});
          break;
      }
    }
  }

  std::span<const PackedGroup> groupsOf(const Run& run) const {
    return std::span(schedule_.groups).subspan(run.first, run.count);
  }

  void addMoves(const std::vector<Candidate>& moves) {
    for (const Candidate& move : moves) {
      if (constants_.note(move)) writer_.addInstruction(move);
    }
  }

  /// Makes an edge's moves for all lanes before the branch, if they overwrite nothing that the other lanes need.
  bool tryMoveEarly(const Piece& edge) {
    const std::vector<Candidate>& moves = moves_.of(edge);
    const PlaceSet& taken = schedule_.blocks[index(edge.block)].takenAtEnd;
    const auto harms = [&](const Candidate& move) {
      const Place place = resultPlaceOf(move.inst);
      // The other lanes set their heading before they test it.
      return taken.has(place) && !(edge.setsHeading && place == kHeadingPlace);
    };
    if (std::any_of(moves.begin(), moves.end(), harms)) return false;
    addMoves(moves);
    return true;
  }

  /// The setter that holds for the lanes which go from the piece's block to its successor.
  Candidate testOfBranch(const Piece& piece) const {
    const Inst& branch = *function_[piece.block].insts.back();
    Candidate setter(predicateSetterOf(branch));
    for (unsigned at = 0; at < 2; ++at) setter.setSource(at, branch.source(at), values_);
    return piece.successor ? opposite(setter) : setter;
  }

  static Candidate testOfHeading(R600Op op, BlockId block) {
    Candidate setter(op);
    setter.setSource(0, kHeadingPlace);
    setter.setConstant(1, index(block));
    return setter;
  }

  /// The most words that the pieces between the two take, if they are plain ALU work; else too many to predicate.
  unsigned wordsBetween(uint32_t opening, uint32_t end) {
    constexpr unsigned kTooMany = kMaxPredicatedWords + 1;
    if (end - opening > kMaxPredicatedPieces) return kTooMany;
    unsigned words = 0;
    for (const Piece& piece : pieces_.subspan(opening + 1, end - opening - 1)) {
      if (piece.kind == Kind::Edge) {
        words += 2 * unsigned(moves_.of(piece).size());
      } else if (piece.kind == Kind::Block) {
        for (const Run& run : schedule_.runsOf(piece.block)) {
          if (run.kind != Run::Kind::Groups || run.count > kMaxPredicatedWords) return kTooMany;
          for (const PackedGroup& packed : groupsOf(run)) words += packed.group.words();
        }
      } else if (piece.kind != Kind::Else) {
        return kTooMany;
      }
    }
    return words;
  }

  uint32_t startIf(uint32_t at) {
    const Piece& piece = pieces_[at];
    const bool hasBareElse =
        piece.end > at + 2 && pieces_[piece.end - 2].kind == Kind::Else && pieces_[piece.end - 1].kind == Kind::Edge;
    const bool skipsElse = hasBareElse && tryMoveEarly(pieces_[piece.end - 1]);
    const unsigned words = wordsBetween(at, skipsElse ? piece.end - 2 : piece.end);
    if (words == 0) return piece.end;
    Candidate setter = piece.kind == Kind::If ? testOfBranch(piece) : testOfHeading(R600Op::PredSeteInt, piece.block);
    OpenIf& opened = ifs_.emplace_back(OpenIf{piece.end, words <= kMaxPredicatedWords, skipsElse});
    if (opened.isPredicated) {
      setter.inst.updatesPredicate = true;
      writer_.addInstruction(setter);
      writer_.setPredication(Predication::IfSet);
    } else {
      opened.lastJump = pushAndJumpUnless(setter);
    }
    return at;
  }

  void startElse() {
    OpenIf& open = ifs_.back();
    if (open.isPredicated) return writer_.setPredication(Predication::IfClear);
    const uint32_t address = writer_.addFlow({.op = FlowOp::Else, .popCount = 1});
    writer_.flowAt(open.lastJump).address = address;
    writer_.flowAt(open.lastJump).popCount = 0;
    open.lastJump = address;
  }

  void endIf() {
    ifs_.back().isPredicated ? writer_.setPredication(Predication::Off) : popAndLand(ifs_.back().lastJump);
    ifs_.pop_back();
  }

  void endRunWith(Candidate setter, FlowOp clause) {
    setter.inst.updatesExec = true;
    writer_.addInstruction(setter);
    writer_.endRun(clause);
    noteStack(1);
  }

  uint32_t pushAndJumpUnless(const Candidate& setter) {
    endRunWith(setter, FlowOp::AluPushBefore);
    ++pushes_;
    return writer_.addFlow({.op = FlowOp::Jump, .popCount = 1});
  }

  void popAndLand(uint32_t jump) {
    if (!writer_.endRun(FlowOp::AluPopAfter)) writer_.addFlow({FlowOp::Pop, writer_.nextAddress() + 1, 0, 1});
    writer_.flowAt(jump).address = writer_.nextAddress();
    --pushes_;
  }

  void breakUnless(const Candidate& setter) { endRunWith(setter, FlowOp::AluBreak); }

  void breakIf(const Piece& edge) {
    if (tryMoveEarly(edge)) return breakUnless(opposite(testOfBranch(edge)));
    const uint32_t jump = pushAndJumpUnless(testOfBranch(edge));
    addMoves(moves_.of(edge));
    constants_.clear();
    breaks_.push_back(writer_.addFlow({FlowOp::LoopBreak}));
    popAndLand(jump);
  }

  void endLoop() {
    const OpenLoop loop = loops_.back();
    loops_.pop_back();
    const uint32_t end = writer_.addFlow({FlowOp::EndLoop, loop.start + 1});
    writer_.flowAt(loop.start).address = end + 1;
    for (; breaks_.size() > loop.firstBreak; breaks_.pop_back()) writer_.flowAt(breaks_.back()).address = end;
  }

  /// An entry holds a loop or four pushes, and the first push counts twice.
  void noteStack(uint32_t newPushes) {
    const uint32_t pushes = pushes_ + newPushes;
    stackEntries_ = std::max(stackEntries_, uint32_t(loops_.size()) + (pushes ? pushes / 4 + 1 : 0));
  }

  const Function& function_;
  std::span<const Piece> pieces_;
  const ValueTable& values_;
  const Schedule& schedule_;
  EdgeMoves moves_;
  KnownConstants constants_;
  ClauseWriter writer_;
  std::vector<OpenIf> ifs_;
  std::vector<OpenLoop> loops_;
  std::vector<uint32_t> breaks_;  ///< of the open loops
  uint32_t pushes_ = 0, stackEntries_ = 0;
};

void scheduleAndWrite(Function& function, const Structure& structure, RegisterUse use) {
  ValueTable values(function, use);
  const Schedule schedule = scheduleBlocks(function, values, structure.usesHeading ? kHeadingPlace : Place::None);
  Symbol& symbol = function.module->symbols[index(function.symbol)];
  function.resources.branchStackEntries = FlowLowering(function, structure, values, schedule).writeTo(symbol);
  function.resources.vgprs = schedule.registerCount;
}

bool tryScheduleAndWrite(Function& function, const Structure& structure, RegisterUse use) {
  try {
    scheduleAndWrite(function, structure, use);
    return true;
  } catch (const OutOfRegisters&) {
    return false;
  }
}
}  // namespace

void formClauses(Function& function, const Target& /*target*/) {
  const Structure structure = findStructure(function);
  if (tryScheduleAndWrite(function, structure, RegisterUse::Generous)) return;
  shortenLives(function);
  if (tryScheduleAndWrite(function, structure, RegisterUse::Frugal)) return;
  const uint32_t frameBytes = function.resources.scratchBytes;
  fail("needs more than the {} registers of R600, which has no memory to spill to{}", kRegisters,
       frameBytes ? format("; private memory takes {} of their {} bytes", frameBytes, 4 * kPlaces) : "");
}
}  // namespace swell::r600
