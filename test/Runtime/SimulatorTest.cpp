//===- SimulatorTest.cpp --------------------------------------------------===//
//
// What the simulator makes of hand-written PTX.
//
//===----------------------------------------------------------------------===//

#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::HasSubstr;

namespace {
struct Outcome {
  std::string problem;
  std::vector<uint32_t> words;
};
} // namespace

/// Runs `body`, in which %out points to this thread's word of the output, %me
/// to its word of `tile`, and %other to its neighbour's.
static Outcome simulate(StringRef body, int64_t blocks, int64_t threads) {
  std::string ptx = R"(
    .version 8.0
    .target sm_90
    .address_size 64
    .extern .shared .align 16 .b8 dynamic[];
    .func again() { call again; }
    .visible .entry kernel(.param .u64 output, .param .u64 input) {
      .shared .align 16 .b8 tile[256];
      .local .align 4 .b8 stack[8];
      .reg .pred %p<3>;
      .reg .b16 %h<3>;
      .reg .b32 %r<12>, %thread, %me, %other;
      .reg .b64 %d<3>, %out, %in;
      mov.u32 %thread, %tid.x;
      mad.lo.s32 %r0, %ctaid.x, %ntid.x, %thread;
      ld.param.u64 %out, [output];
      ld.param.u64 %in, [input];
      mad.wide.u32 %out, %r0, 4, %out;
      mov.u32 %r0, tile;
      mad.lo.s32 %me, %thread, 4, %r0;
      xor.b32 %other, %me, 4;
  )" + body.str() + "}";
  std::unique_ptr<Device> device = must(openDevice(DeviceKind::Sim));
  Expected<std::unique_ptr<Program>> program =
      device->load({ptx, {{"kernel", blocks, threads, {}, 64}}});
  if (!program)
    return {toString(program.takeError())};
  HostTensor zeros(TensorSpec{DType::I32, {blocks * threads}});
  GuardedSlot output = must(GuardedSlot::upload(*device, zeros.ref())),
              input = must(GuardedSlot::upload(*device, zeros.ref()));
  Outcome outcome{toString((*program)->run(
                      {output.tensor(zeros.spec), input.tensor(zeros.spec)})),
                  std::vector<uint32_t>(blocks * threads)};
  std::vector<char> staging;
  std::memcpy(outcome.words.data(),
              must(device->read(output.tensor(zeros.spec).span, staging)),
              zeros.spec.bytes());
  return outcome;
}

/// What goes wrong in two blocks of two warps.
static std::string problemIn(const Twine &body) {
  return simulate(body.str(), 2, 64).problem;
}

static std::string exchange(StringRef between, StringRef after = "") {
  return problemIn("st.shared.b32 [%me], 1;" + between +
                   "ld.shared.b32 %r1, [%other]; st.global.b32 [%out], %r1;" +
                   after);
}

TEST(Simulator, AcceptsAnExchangeAcrossABarrier) {
  EXPECT_EQ(exchange("bar.sync 0;"), "");
}

TEST(Simulator, FindsAReadBeforeTheBarrierEvenWithinAWarp) {
  EXPECT_EQ(exchange(""),
            "race between a write and a read at byte 4 of shared 'tile', by "
            "thread 0 of block 0, in ld.shared.b32 on line 22 of the PTX");
}

TEST(Simulator, FindsAWriteWhileOthersRead) {
  EXPECT_THAT(exchange("bar.sync 0;", "st.shared.b32 [%me], 1;"),
              HasSubstr("race between a read and a write"));
}

TEST(Simulator, FindsWritesThatCollide) {
  EXPECT_THAT(problemIn("st.shared.b32 [tile], 1;"),
              HasSubstr("race between two writes"));
  EXPECT_THAT(problemIn(R"(ld.param.u64 %d0, [output];
                           mad.wide.u32 %d0, %thread, 4, %d0;
                           st.global.b32 [%d0], 1;)"),
              HasSubstr("by thread 0 of block 1"));
}

TEST(Simulator, LetsThreadsShareAWordButNotAByte) {
  EXPECT_EQ(problemIn("add.s32 %r1, %r0, %thread; st.shared.b8 [%r1], %r1;"),
            "");
}

TEST(Simulator, FindsReadsOfWhatWasNeverWritten) {
  for (StringRef load :
       {"ld.shared.b32 %r1, [%me];", "ld.global.b32 %r1, [%out];",
        "ld.local.b32 %r1, [stack];",
        // The first block's writes are of no use to the second.
        R"(setp.eq.u32 %p0, %ctaid.x, 0;
                            @%p0 st.shared.b32 [%me], 1;
                            ld.shared.b32 %r1, [%me];)"})
    EXPECT_THAT(problemIn(load), HasSubstr("uninitialised read")) << load.str();
}

TEST(Simulator, HoldsEachMemoryToItsDeclaration) {
  EXPECT_THAT(problemIn("st.global.b32 [%out+4], 1;"),
              HasSubstr("out-of-bounds access at element 128 of buffer 0"));
  EXPECT_THAT(problemIn("ld.global.b32 %r1, [%in+-4];"),
              HasSubstr("out-of-bounds access at element -1 of buffer 1"));
  EXPECT_THAT(problemIn("st.shared.b32 [%me+4], 1;"),
              HasSubstr("out-of-bounds access at byte 256 of shared 'tile'"));
  EXPECT_THAT(problemIn("st.local.b32 [stack+8], 1;"),
              HasSubstr("out-of-bounds"));
  EXPECT_THAT(problemIn("st.global.b32 [%in], 1;"),
              HasSubstr("write to an input"));
  EXPECT_EQ(simulate("st.shared.b32 [dynamic+60], 1;", 1, 1).problem, "");
  EXPECT_THAT(simulate("st.shared.b32 [dynamic+64], 1;", 1, 1).problem,
              HasSubstr("out-of-bounds access at byte 64 of shared 'dynamic'"));
}

TEST(Simulator, LetsAVectorLoadOverhangOnlyIntoUnusedRegisters) {
  auto storing = [](StringRef used) {
    return simulate((".shared .align 8 .b8 word[4]; st.shared.b32 [word], 1;"
                     "ld.shared.v2.b32 {%r1, %r2}, [word];"
                     "st.global.b32 [%out], " +
                     used + ";")
                        .str(),
                    1, 1)
        .problem;
  };
  EXPECT_EQ(storing("%r1"), "");
  EXPECT_THAT(storing("%r2"), HasSubstr("out-of-bounds access at byte 4"));
}

TEST(Simulator, FindsAMisalignedVector) {
  EXPECT_THAT(problemIn("ld.global.v2.b32 {%r1, %r2}, [%in+4];"),
              HasSubstr("misaligned"));
}

TEST(Simulator, FindsWhatOnlySomeThreadsReach) {
  auto onlyBelow = [](StringRef limit, StringRef instruction) {
    return problemIn("setp.ge.u32 %p0, %thread, " + limit + "; @%p0 bra skip;" +
                     instruction + "skip: ret;");
  };
  EXPECT_THAT(onlyBelow("1", "bar.sync 0;"),
              HasSubstr("only 1 of the 64 threads"));
  EXPECT_THAT(onlyBelow("32", "bar.sync 0;"),
              HasSubstr("only 32 of the 64 threads"));
  for (StringRef instruction :
       {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [tile];",
        "shfl.sync.bfly.b32 %r1, %r1, 16, 31, -1;"})
    EXPECT_THAT(onlyBelow("16", instruction), HasSubstr("only part of a warp"));
}

TEST(Simulator, JoinsThreadsWhereverTheirBranchesLie) {
  Outcome outcome = simulate(R"(mov.b32 %r1, 0;
                                setp.eq.u32 %p0, %thread, 1;
                                @%p0 bra aside;
                         join:  shfl.sync.idx.b32 %r2, %r1, 1, 31, -1;
                                st.global.b32 [%out], %r2;
                                ret;
                         aside: mov.b32 %r1, 7;
                                bra.uni join;)",
                             1, 32);
  EXPECT_EQ(outcome.problem, "");
  EXPECT_THAT(outcome.words, testing::Each(7));
}

TEST(Simulator, LandsACopyOnlyOnceItsGroupIsWaitedFor) {
  auto waiting = [](StringRef wait) {
    return problemIn("cp.async.ca.shared.global [%me], [%in], 4;" + wait +
                     "ld.shared.b32 %r1, [%me];");
  };
  EXPECT_EQ(waiting("cp.async.commit_group; cp.async.wait_group 0;"), "");
  EXPECT_EQ(waiting("cp.async.wait_all;"), "");
  for (StringRef wait : {"", "cp.async.wait_group 0;",
                         "cp.async.commit_group; cp.async.wait_group 1;"})
    EXPECT_THAT(waiting(wait), HasSubstr("race with an asynchronous copy"));
}

TEST(Simulator, RefusesWhatItDoesNotKnow) {
  for (auto [text, message] :
       std::initializer_list<std::array<const char *, 2>>{
           {"atom.global.add.u32 %r1, [%out], 1;",
            "line 22 of the PTX: the simulator does not know the instruction "
            "'atom.global.add.u32'"},
           {"add.sat.s32 %r1, %r1, %r1;", "the instruction 'add.sat.s32'"},
           {"bar.sync 1;", "the instruction 'bar.sync'"},
           {"add.s32 %r1, %r1, %r1, %r1;", "expected ';'"},
           {"add.s64 %d0, %d0, %r1;", "'%r1' has the wrong size"},
           {"add.f32 %r1, %r1, 1;", "as the bits of that type"},
           {"mov.u32 %r1, %clock;", "the operand '%clock'"},
           {"mov.u32 %r12, 0;", "the operand '%r12'"},
           {"call again;", "recursion"},
           {"bra nowhere;", "there is no label 'nowhere'"},
           {"{ ret;", "expected '}'"}})
    EXPECT_THAT(problemIn(text), HasSubstr(message));
}

// The corners that the manual spells out, and that compiled kernels rarely
// reach.
TEST(Simulator, FollowsTheManual) {
  for (auto [text, expected] :
       std::initializer_list<std::pair<StringRef, uint32_t>>{
           {"shl.b32 %r1, 1, 32;", 0},
           {"shr.s32 %r1, -8, 99;", 0xFFFFFFFF},
           {"shr.u32 %r1, -8, 99;", 0},
           {"shr.s16 %h0, 0x8000, 15; cvt.u32.u16 %r1, %h0;", 0xFFFF},
           {"shf.l.wrap.b32 %r1, 0x80000000, 1, 33;", 3},
           {"shf.r.clamp.b32 %r1, 1, 2, 99;", 2},
           {"bfe.s32 %r1, 0xF0, 4, 4;", 0xFFFFFFFF},
           {"bfe.u32 %r1, 0x80000000, 28, 8;", 8},
           {"bfi.b32 %r1, 0xFF, 0, 28, 8;", 0xF0000000},
           {"prmt.b32 %r1, 0x33228100, 0x77665544, 0x9147;", 0xFF814477},
           {"mul.hi.s32 %r1, -2, 3;", 0xFFFFFFFF},
           {"mul.hi.u32 %r1, -2, 3;", 2},
           {"mul.wide.s16 %r1, -2, 3;", 0xFFFFFFFA},
           {"rem.s32 %r1, -7, 2;", 0xFFFFFFFF},
           {"add.cc.u32 %r2, -1, 1; addc.u32 %r1, 5, 0;", 6},
           {"sub.cc.u32 %r2, 0, 1; subc.u32 %r1, 5, 0;", 4},
           {"mov.b32 %r2, 0x180; cvt.s32.s8 %r1, %r2;", 0xFFFFFF80},
           {"clz.b64 %r1, 1;", 63},
           {"min.f32 %r1, 0f00000000, 0f80000000;", 0x80000000},
           {"max.f32 %r1, 0f7FC00000, 0f3F800000;", 0x3F800000},
           {"max.NaN.f32 %r1, 0f7FC00000, 0f3F800000;", 0x7FFFFFFF},
           {"copysign.f32 %r1, 0fBF800000, 0f40000000;", 0xC0000000},
           {"add.rp.f32 %r1, 0f3F800000, 0f00000001;", 0x3F800001},
           {"fma.rm.f32 %r1, 0f3F800000, 0f3F800000, 0f80000001;", 0x3F7FFFFF},
           {"mul.ftz.f32 %r1, 0f00800000, 0f3F000000;", 0},
           {"setp.neu.f32 %p0, 0f7FC00000, 0f00000000; selp.b32 %r1, 1, 0, "
            "%p0;",
            1},
           {"setp.ne.f32 %p0, 0f7FC00000, 0f00000000; selp.b32 %r1, 1, 0, %p0;",
            0},
           {"cvt.rzi.s32.f32 %r1, 0f7F800000;", 0x7FFFFFFF},
           {"cvt.rni.s32.f32 %r1, 0f40200000;", 2},
           {"cvt.sat.f32.f32 %r1, 0f7FC00000;", 0},
           {"cvt.rn.f32.u64 %r1, 0x8000008000000001;", 0x5F000001},
           {"cvt.rna.tf32.f32 %r1, 0f3F801000;", 0x3F802000},
           {"cvt.rn.f16x2.f32 %r1, 0f3F800000, 0f40000000;", 0x3C004000},
           {"mov.b32 %r2, 0x3C004000; add.f16x2 %r1, %r2, %r2;", 0x40004400}}) {
    Outcome outcome =
        simulate((text + "st.global.b32 [%out], %r1;").str(), 1, 1);
    EXPECT_EQ(outcome.problem, "");
    EXPECT_THAT(outcome.words, testing::ElementsAre(expected)) << text.str();
  }
}

TEST(Simulator, TensorCoresTruncate) {
  // Adds sixteen products of two f16s to 1. The results are in its last places.
  auto addToOne = [](StringRef a, StringRef b) {
    return simulate(("mov.b32 %r1, " + a + "; mov.b32 %r2, " + b + R"(;
        mov.b32 %r3, 0f3F800000;
        mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%r4, %r5, %r6, %r7},
            {%r1, %r1, %r1, %r1}, {%r2, %r2}, {%r3, %r3, %r3, %r3};
        sub.s32 %r4, %r4, %r3;
        st.global.b32 [%out], %r4;)")
                        .str(),
                    1, 32)
        .words;
  };
  // 2^-25 is the last bit that aligning keeps, and 2^-26 is lost.
  EXPECT_THAT(addToOne("0x0C000C00", "0x08000800"), testing::Each(4));
  EXPECT_THAT(addToOne("0x08000800", "0x08000800"), testing::Each(0));
  // 1.75 * 2^-25 is cut, though the sum of sixteen would be exactly 7 places.
  EXPECT_THAT(addToOne("0x0F000F00", "0x08000800"), testing::Each(4));
}
