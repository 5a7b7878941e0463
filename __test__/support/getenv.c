/* Preloaded into Node, this prints each variable that one of the addon's threads asks for. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

char *getenv(const char *name) {
  char thread[16] = "";
  size_t length = strlen(name);
  prctl(PR_GET_NAME, thread);
  if (strncmp(thread, "globgrep", 8) == 0 && write(1, name, length) < 0) return 0;
  for (char **entry = environ; entry && *entry; entry++) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return 0;
}
