#include <barocline/io/buffered_file.hpp>

#include <cerrno>
#include <fcntl.h>
#include <system_error>
#include <unistd.h>

namespace barocline::io {
namespace {

constexpr std::size_t max_segment_bytes = std::size_t{2} << 20;
constexpr std::size_t max_cached_bytes = std::size_t{64} << 20;

} // namespace

BufferedFile::BufferedFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_write_error(errno);
}

BufferedFile::~BufferedFile() {
  worker_.reset();
  close(descriptor_);
}

std::span<std::byte> BufferedFile::reserve_elements(std::uint64_t offset, std::size_t count,
                                                    std::size_t element_bytes) {
  if (current_.size + element_bytes > max_segment_bytes) {
    wait_for_background_write();
    std::swap(current_, background_);
    if (!worker_) worker_.emplace();
    worker_->submit_job([this] { write_segment(background_); });
  } else if (current_.size > 0 && offset != current_.offset + current_.size) {
    flush();
  }
  if (current_.size == 0) current_.offset = offset;
  const std::size_t bytes =
      std::min(count, (max_segment_bytes - current_.size) / element_bytes) * element_bytes;
  current_.size += bytes;
  if (current_.storage.size() < current_.size) current_.storage.resize(current_.size);
  return std::span(current_.storage).subspan(current_.size - bytes, bytes);
}

void BufferedFile::write_segment(Segment& segment) {
  const std::size_t size = std::exchange(segment.size, 0);
  for (std::size_t done = 0; done < size && write_error_ == 0;) {
    const ssize_t count = pwrite(descriptor_, segment.storage.data() + done, size - done,
                                 static_cast<off_t>(segment.offset + done));
    if (count >= 0) done += count;
    else if (errno != EINTR) write_error_ = errno;
  }
  cached_bytes_ += size;
  if (cached_bytes_ < max_cached_bytes) return;
  // This starts the writeback, which would otherwise wait for `flush_to_disk`, and keeps the output
  // from evicting the input files from the page cache.
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
  cached_bytes_ = 0;
}

void BufferedFile::wait_for_background_write() {
  if (worker_) worker_->wait();
  if (write_error_ != 0) throw_write_error(write_error_);
}

void BufferedFile::flush() {
  wait_for_background_write();
  write_segment(current_);
  if (write_error_ != 0) throw_write_error(write_error_);
}

void BufferedFile::flush_to_disk() {
  flush();
  // Some file systems do not support fsync.
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw_write_error(errno);
}

void BufferedFile::throw_write_error(int error) const {
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

} // namespace barocline::io
