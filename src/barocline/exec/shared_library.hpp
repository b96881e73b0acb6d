#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace barocline::exec {

/// An optional library, loaded at run time. It stays loaded, since it may have started threads.
class SharedLibrary {
public:
  /// Throws std::runtime_error with the dynamic linker's message.
  explicit SharedLibrary(const char* file_name) : handle_(dlopen(file_name, RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  /// Throws std::runtime_error if the library lacks the symbol `name`.
  template <class Function> Function* get_function(const char* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(address);
  }

private:
  void* handle_;
};

} // namespace barocline::exec
