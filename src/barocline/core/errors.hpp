#pragma once

#include <stdexcept>

namespace barocline {

/// An error in a file or an option, which the user can correct. Any other exception is a failed
/// run.
class InputError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

inline constexpr int invalid_input_exit_status = 2;
inline constexpr const char* error_prefix = "barocline: error: ";

inline int get_exit_status(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr ? invalid_input_exit_status : 1;
}

} // namespace barocline
