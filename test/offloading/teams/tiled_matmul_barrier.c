// Tiled matrix product in which each of four teams stages tiles in team-local
// storage between barriers. The product must be right with any team size;
// with the argument "full" every team must also get the four threads it asks.
// RUN: %compile
// RUN: env OMP_NUM_THREADS=1 %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run full | FileCheck %s
// RUN: env OMP_NUM_THREADS=4 KMP_TEAMS_THREAD_LIMIT=16 %run full | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>

enum { TILE = 4, N = 16, TILES = N / TILE };

int main(int argc, char **argv) {
  int a[N][N], b[N][N], c[N][N] = {{0}}, size[4] = {0};
  for (int r = 0; r < N; r++)
    for (int s = 0; s < N; s++) {
      a[r][s] = (r * 5 + s) % 11 - 4;
      b[r][s] = (r + s * 3) % 13 - 6;
    }

#pragma omp target teams num_teams(4) thread_limit(4) map(to : a, b) map(tofrom : c, size)
  {
    int ta[TILE][TILE], tb[TILE][TILE];
    int team = omp_get_team_num(), teams = omp_get_num_teams();
#pragma omp parallel num_threads(4)
    {
      int me = omp_get_thread_num(), width = omp_get_num_threads();
      if (me == 0)
        size[team] = width;
      for (int t = team; t < TILES * TILES; t += teams) {
        int r0 = t / TILES * TILE, s0 = t % TILES * TILE;
        for (int m0 = 0; m0 < N; m0 += TILE) {
          for (int r = me; r < TILE; r += width)
            for (int s = 0; s < TILE; s++) {
              ta[r][s] = a[r0 + r][m0 + s];
              tb[r][s] = b[m0 + r][s0 + s];
            }
#pragma omp barrier
          for (int r = me; r < TILE; r += width)
            for (int s = 0; s < TILE; s++)
              for (int m = 0; m < TILE; m++)
                c[r0 + r][s0 + s] += ta[r][m] * tb[m][s];
#pragma omp barrier
        }
      }
    }
  }

  int bad = 0, small = 0;
  for (int r = 0; r < N; r++)
    for (int s = 0; s < N; s++) {
      int want = 0;
      for (int m = 0; m < N; m++)
        want += a[r][m] * b[m][s];
      bad += c[r][s] != want;
    }
  for (int t = 0; t < 4; t++)
    small += size[t] != 4;
  if (bad || (argc > 1 && small)) {
    printf("FAIL: %d wrong cells, team sizes %d %d %d %d\n", bad, size[0], size[1], size[2],
           size[3]);
    return 1;
  }
  puts("PASS");
  return 0;
}
