/* Preloaded into Node, this refuses close_range, as a kernel before 5.9 does. It counts the refusals in a file. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLOSE_RANGE = 436 };
typedef long Call(long, long, long, long, long, long, long);

long syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number != CLOSE_RANGE) return ((Call *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
  FILE *refusals = fopen(getenv("REFUSALS"), "a");
  fputs("refused\n", refusals);
  fclose(refusals);
  errno = ENOSYS;
  return -1;
}
