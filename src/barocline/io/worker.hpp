#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace barocline::io {

/// A thread that runs jobs in order. The destructor waits for all of them. Jobs must not throw.
class Worker {
public:
  Worker() : thread_([this] { run_jobs(); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    submit_job(nullptr);
    thread_.join();
  }

  void submit_job(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    queue_changed_.notify_all();
  }

  /// Waits until all jobs have run and have been destroyed.
  void wait() {
    std::unique_lock lock(mutex_);
    queue_changed_.wait(lock, [&] { return jobs_.empty(); });
  }

private:
  void run_jobs() {
    std::unique_lock lock(mutex_);
    while (true) {
      queue_changed_.wait(lock, [&] { return !jobs_.empty(); });
      std::function<void()> job = std::exchange(jobs_.front(), nullptr);
      if (!job) return;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      jobs_.pop_front();
      queue_changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable queue_changed_;
  std::deque<std::function<void()>> jobs_;
  std::thread thread_;
};

} // namespace barocline::io
