/* An addon that forks, runs the thread's destructors in the child, and exports how that ended. */
#include <sys/wait.h>
#include <unistd.h>

int napi_create_int32(void *env, int value, void **result);
/* What glibc's exit() runs first. The rest of exit() would wait for Node's threads, which a child lacks. */
void __call_tls_dtors(void) __attribute__((weak));

void *napi_register_module_v1(void *env, void *exports) {
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    if (__call_tls_dtors) __call_tls_dtors();
    _exit(0);
  }
  waitpid(child, &status, 0);
  napi_create_int32(env, status, &exports);
  return exports;
}
