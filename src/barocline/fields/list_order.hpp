#pragma once
// Converts between the ranks' parts of a list and the global list in order of identifier.

#include <barocline/numerics/field.hpp>
#include <barocline/parallel/communicator.hpp>

#include <cstring>

namespace barocline::fields {

/// Copies the cells of a view to the host, with x varying fastest.
template <class T> std::vector<T> download_values(const numerics::FieldView<T>& view) {
  std::vector<T> values(view.part().size());
  if (!values.empty()) view.download(view.part(), values.data());
  return values;
}

/// The position of each local element in the global list. Each rank needs host memory for one field
/// of the global list.
class ListOrder {
public:
  /// Throws std::runtime_error on all ranks if an identifier occurs twice. Collective.
  ListOrder(parallel::Communicator& ranks, const std::string& list_name,
            const std::vector<std::int64_t>& local_identifiers);

  std::size_t get_global_length() const { return global_length_; }

  /// Returns the global list on every rank. Collective.
  template <class T> std::vector<T> gather_values(const std::vector<T>& local_values) const {
    // Each word is nonzero on at most one rank, so the sum reproduces every bit pattern.
    std::vector<std::uint64_t> words(global_length_);
    for (std::size_t n = 0; n < local_values.size(); ++n)
      std::memcpy(&words[global_indices_[n]], &local_values[n], sizeof(T));
    ranks_.all_reduce(words, parallel::ReduceOp::sum);
    std::vector<T> values(global_length_);
    for (std::size_t n = 0; n < values.size(); ++n) std::memcpy(&values[n], &words[n], sizeof(T));
    return values;
  }

private:
  parallel::Communicator& ranks_;
  std::size_t global_length_ = 0;
  std::vector<std::size_t> global_indices_; ///< by local element
};

} // namespace barocline::fields
