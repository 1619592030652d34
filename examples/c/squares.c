/* Compiles a kernel and runs it on the simulator, from memory to memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <swell/swell.h>

static const char kIr[] =
    "define amdgpu_kernel void @squares(ptr addrspace(1) %out) {\n"
    "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %square = mul i32 %id, %id\n"
    "  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id\n"
    "  store i32 %square, ptr addrspace(1) %place\n"
    "  ret void\n"
    "}\n";

static swell_result* checked(swell_result* result) {
  fputs(swell_result_part(result, SWELL_MESSAGES, NULL), stderr);
  if (!swell_result_ok(result)) exit(1);
  return result;
}

int main(void) {
  const char* const flags[] = {"-mcpu=gfx942", NULL};
  swell_result* const compiled = checked(swell_compile(kIr, strlen(kIr), "squares.ll", flags));
  size_t size = 0;
  const char* const code = swell_result_part(compiled, SWELL_OUTPUT, &size);

  int out[64] = {0};
  const swell_argument argument = {.kind = SWELL_BUFFER, .data = out, .size = sizeof out};
  const swell_launch launch = {.struct_size = sizeof launch,
                               .kernel = "squares",
                               .arguments = &argument,
                               .argument_count = 1,
                               .dimensions = 1,
                               .grid = {1},
                               .block = {64}};
  swell_result_free(checked(swell_run(code, size, "squares.co", NULL, &launch, NULL)));
  swell_result_free(compiled);
  printf("63 squared is %d\n", out[63]);
  return 0;
}
