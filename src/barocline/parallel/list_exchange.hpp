#pragma once
// Irregular exchanges of host data, in which each rank has lists of values for a few other ranks.

#include <barocline/parallel/communicator.hpp>

#include <algorithm>
#include <map>

namespace barocline::parallel {

/// Lists by peer rank, which may be the calling rank. `T` must be trivially copyable.
template <class T> using ListsByRank = std::map<int, std::vector<T>>;

/// Returns the `values` of every rank, in rank order, on every rank. Collective.
template <class T>
std::vector<std::vector<T>> gather_lists(Communicator& ranks, const std::vector<T>& values) {
  std::vector<std::vector<T>> lists;
  for (const std::string& bytes :
       ranks.gather({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}))
    std::ranges::copy(bytes,
                      reinterpret_cast<char*>(lists.emplace_back(bytes.size() / sizeof(T)).data()));
  return lists;
}

/// Delivers `sent` into `received`, whose lists from other ranks must already have their sizes.
/// Only the peers take part.
template <class T>
void deliver_lists(Communicator& ranks, ListsByRank<T> sent, ListsByRank<T>& received) {
  const auto make_messages = [&](ListsByRank<T>& lists) {
    std::vector<Message> messages;
    for (auto& [rank, list] : lists)
      if (rank != ranks.get_rank())
        messages.push_back({rank, 0, list.data(), list.size() * sizeof(T)});
    return messages;
  };
  const std::vector<Message> sends = make_messages(sent), receives = make_messages(received);
  if (!sends.empty() || !receives.empty())
    ranks.finish_exchange(ranks.start_exchange(sends, receives));
  if (const auto local = sent.find(ranks.get_rank()); local != sent.end())
    received[local->first] = std::move(local->second);
}

/// Sends each list to its rank, and returns the lists for this rank, by sender. Collective.
template <class T> ListsByRank<T> exchange_lists(Communicator& ranks, ListsByRank<T> sent) {
  struct Announcement {
    std::int64_t receiver, size;
  };
  std::vector<Announcement> announcements;
  for (const auto& [rank, list] : sent)
    if (rank != ranks.get_rank()) announcements.push_back({rank, std::ssize(list)});
  ListsByRank<T> received;
  for (int sender = 0; const auto& sender_announcements : gather_lists(ranks, announcements)) {
    for (const auto& [receiver, size] : sender_announcements)
      if (receiver == ranks.get_rank()) received[sender].resize(size);
    ++sender;
  }
  deliver_lists(ranks, std::move(sent), received);
  return received;
}

/// Copies the elements `sources[b]` of `from` on each rank a to the elements `destinations[a]` of
/// `to` on rank b. `from` and `to` may be the same array. Only the peers take part.
template <class T>
void copy_between_ranks(Communicator& ranks, const std::vector<T>& from,
                        const ListsByRank<int>& sources, std::vector<T>& to,
                        const ListsByRank<int>& destinations) {
  ListsByRank<T> sent, received;
  for (const auto& [rank, indices] : sources) {
    std::vector<T>& values = sent[rank];
    values.reserve(indices.size());
    for (const int index : indices) values.push_back(from[index]);
  }
  for (const auto& [rank, indices] : destinations) received[rank].resize(indices.size());
  deliver_lists(ranks, std::move(sent), received);
  for (const auto& [rank, indices] : destinations)
    for (auto value = received.at(rank).begin(); const int index : indices) to[index] = *value++;
}

} // namespace barocline::parallel
