/* Preloaded into Node, this makes every read of a file named "stalled" block, as on a dead mount. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t read(int descriptor, void *buffer, size_t count) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/stalled")) sleep(600);
  return syscall(SYS_read, descriptor, buffer, count);
}
