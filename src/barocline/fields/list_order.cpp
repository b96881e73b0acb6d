#include <barocline/fields/list_order.hpp>

#include <fmt/format.h>
#include <numeric>

namespace barocline::fields {

ListOrder::ListOrder(parallel::Communicator& ranks, const std::string& list_name,
                     const std::vector<std::int64_t>& local_identifiers)
    : ranks_(ranks), global_indices_(local_identifiers.size()) {
  std::vector<std::uint64_t> lengths(ranks.size());
  lengths[ranks.get_rank()] = local_identifiers.size();
  ranks.all_reduce(lengths, parallel::ReduceOp::sum);
  global_length_ = std::reduce(lengths.begin(), lengths.end());

  // The identifiers are gathered in order of rank, and then sorted.
  std::ranges::iota(global_indices_,
                    std::reduce(lengths.begin(), lengths.begin() + ranks.get_rank()));
  std::vector<std::int64_t> identifiers = gather_values(local_identifiers);
  std::ranges::sort(identifiers);
  if (const auto duplicate = std::ranges::adjacent_find(identifiers);
      duplicate != identifiers.end())
    throw std::runtime_error(
        fmt::format("list {}: expected unique identifiers, got {} twice", list_name, *duplicate));
  for (std::size_t n = 0; n < local_identifiers.size(); ++n)
    global_indices_[n] =
        std::ranges::lower_bound(identifiers, local_identifiers[n]) - identifiers.begin();
}

} // namespace barocline::fields
