/* An addon that exports the bytes that glibc's allocator has handed out, without what it keeps after a free. */
#include <malloc.h>

int napi_create_double(void *env, double value, void **result);

void *napi_register_module_v1(void *env, void *exports) {
  struct mallinfo2 usage = mallinfo2();
  napi_create_double(env, usage.uordblks + usage.hblkhd, &exports);
  return exports;
}
