// Sends the program's `new` and `delete` to mimalloc. Some builds of that library, such as conda-forge's, do
// not replace malloc, and its own `new` aborts where it should throw. libstdc++'s other forms call these.

#include <mimalloc.h>

#include <new>

namespace {

void* allocated(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

void* operator new(std::size_t size) { return allocated(mi_malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocated(mi_malloc_aligned(size, static_cast<std::size_t>(alignment)));
}

void operator delete(void* block) noexcept { mi_free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { mi_free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { mi_free(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  mi_free(block);
}
