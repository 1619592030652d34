// C = A * B for square matrices whose size is a multiple of 64. A workgroup of 16 x 16 computes a 64 x 64 tile.
#define TILE 64
#define DEPTH 16
#define WORK 4

kernel __attribute__((reqd_work_group_size(16, 16, 1))) void matmul(int n, global const float* restrict a,
                                                                    global const float* restrict b,
                                                                    global float* restrict c) {
  local float aTile[DEPTH][TILE], bTile[DEPTH][TILE];
  const int x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y();
  const int row = TILE * __builtin_amdgcn_workgroup_id_y(), column = TILE * __builtin_amdgcn_workgroup_id_x();
  float sum[WORK][WORK] = {{0}};

  for (int start = 0; start < n; start += DEPTH) {
#pragma unroll
    for (int i = 0; i < WORK; ++i) {
      aTile[x][WORK * y + i] = a[(row + WORK * y + i) * n + start + x];
      bTile[y][WORK * x + i] = b[(start + y) * n + column + WORK * x + i];
    }
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#pragma unroll
    for (int k = 0; k < DEPTH; ++k)
#pragma unroll
      for (int i = 0; i < WORK; ++i)
#pragma unroll
        for (int j = 0; j < WORK; ++j) sum[i][j] += aTile[k][WORK * y + i] * bTile[k][WORK * x + j];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }

#pragma unroll
  for (int i = 0; i < WORK; ++i)
#pragma unroll
    for (int j = 0; j < WORK; ++j) c[(row + WORK * y + i) * n + column + WORK * x + j] = sum[i][j];
}
