// The syntax of namelist files.

#include <barocline/config/namelist.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::io {
namespace {

using Assignment = NamelistGroup::Assignment;
using Item = NamelistGroup::Item;

constexpr std::string_view namelist_whitespace = " \t\r\n\f";
constexpr std::string_view namelist_separators = " \t\r\n\f,;/!";

class NamelistParser {
public:
  NamelistParser(std::string_view text, const std::string& source)
      : remaining_(text), source_(source) {}

  /// Like gfortran, it finds a group anywhere outside a comment.
  std::vector<NamelistGroup> read_groups() {
    std::vector<NamelistGroup> groups;
    bool is_line_start = true;
    while (!remaining_.empty()) {
      if (starts_group() && (is_line_start || has_group_body())) {
        groups.push_back(read_group());
        is_line_start = true;
        continue;
      }
      const char skipped = consume(peek() == '!' ? remaining_.find('\n') : 1).front();
      is_line_start = skipped == '\n' || (is_line_start && namelist_whitespace.contains(skipped));
    }
    return groups;
  }

private:
  static bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }
  static bool is_name_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '%';
  }
  char peek(std::size_t offset = 0) const {
    return offset < remaining_.size() ? remaining_[offset] : '\0';
  }
  bool starts_marker() const { return (peek() == '&' || peek() == '$') && is_letter(peek(1)); }
  bool starts_end_marker() const {
    return starts_marker() && to_lower_case(remaining_.substr(1, 3)) == "end";
  }
  /// A separator follows the name of a group, which excludes keywords such as `$Id:`.
  bool starts_group() const {
    if (!starts_marker()) return false;
    const std::size_t length =
        std::ranges::find_if_not(remaining_.substr(1), is_name_character) - remaining_.begin();
    const bool is_end = starts_end_marker() && length == 4;
    return !is_end && (length == remaining_.size() || namelist_separators.contains(peek(length)));
  }
  /// Distinguishes a group in the middle of a line from prose such as "R&D".
  bool has_group_body() const {
    NamelistParser lookahead = *this;
    lookahead.consume(1);
    lookahead.consume_name();
    lookahead.skip_whitespace();
    if (lookahead.peek() == '/') return true;
    lookahead.consume_name();
    lookahead.skip_whitespace();
    return lookahead.peek() == '=' || lookahead.peek() == '(';
  }

  std::string_view consume(std::size_t count) {
    const std::string_view consumed = remaining_.substr(0, count);
    line_ += static_cast<int>(std::ranges::count(consumed, '\n'));
    remaining_.remove_prefix(consumed.size());
    return consumed;
  }
  std::string consume_name() {
    return to_lower_case(
        consume(std::ranges::find_if_not(remaining_, is_name_character) - remaining_.begin()));
  }
  void skip_whitespace() {
    consume(remaining_.find_first_not_of(namelist_whitespace));
    while (peek() == '!') {
      consume(remaining_.find('\n'));
      consume(remaining_.find_first_not_of(namelist_whitespace));
    }
  }
  [[noreturn]] void throw_syntax_error(int line, std::string_view problem) const {
    throw InputError(fmt::format("{}:{}: {}", source_, line, problem));
  }

  /// A syntax error is stored in the group, because Fortran parses only the groups that it reads.
  NamelistGroup read_group() {
    consume(1);
    const std::string name = consume_name();
    try {
      return {source_, name, read_assignments(name)};
    } catch (const InputError& error) {
      if (value_count_ > NamelistGroup::max_value_count) throw;
      return {source_, name, {}, error.what()};
    }
  }

  std::vector<Assignment> read_assignments(const std::string& group) {
    const int first_line = line_;
    std::vector<Assignment> assignments;
    bool expects_value = false;
    for (skip_whitespace(); !consume_terminator(); skip_whitespace()) {
      if (remaining_.empty() || starts_marker())
        throw_syntax_error(first_line,
                           fmt::format("expected a closing / for the group &{}, got none", group));
      if (auto assignment = parse_target()) {
        assignments.push_back(std::move(*assignment));
        expects_value = true;
        skip_whitespace();
        if (peek() == '/' && is_name_character(peek(1))) throw_slash_error();
      } else if (peek() == ',' || peek() == ';') {
        consume(1);
        if (expects_value && !assignments.empty()) append_items(assignments.back(), 1, {});
        expects_value = true;
      } else {
        if (assignments.empty())
          throw_syntax_error(line_, "expected a variable name and =, got a value");
        parse_values(assignments.back());
        expects_value = false;
      }
    }
    for (Assignment& assignment : assignments)
      while (!assignment.items.empty() && !assignment.items.back()) assignment.items.pop_back();
    return assignments;
  }

  bool consume_terminator() {
    const std::size_t length = peek() == '/' ? 1 : (starts_end_marker() ? 4 : 0);
    return !consume(length).empty();
  }

  [[noreturn]] void throw_slash_error() const {
    throw_syntax_error(line_, "expected a decimal number or quoted text, got a / inside a value");
  }

  /// After a value without quotes. Fortran would end the group in the middle of `1/3`, `1 / 3` or a
  /// path, and ignore the rest.
  void reject_slash_in_value() const {
    const std::size_t slash = remaining_.find_first_not_of(" \t");
    if (peek(slash) != '/') return;
    const std::size_t start =
        std::min(remaining_.find_first_not_of(" \t", slash + 1), remaining_.size());
    const std::string_view next =
        remaining_.substr(start, remaining_.find_first_of(namelist_separators, start) - start);
    if ((start == 1 && (is_name_character(peek(1)) || peek(1) == '.')) || parse_fortran_real(next))
      throw_slash_error();
  }

  /// Consumes `name =` or `name(subscripts) =`, if present.
  std::optional<Assignment> parse_target() {
    if (!is_letter(peek())) return {};
    NamelistParser lookahead = *this;
    Assignment assignment{.name = lookahead.consume_name(), .line = line_};
    for (lookahead.skip_whitespace(); lookahead.peek() == '('; lookahead.skip_whitespace()) {
      const std::size_t close = lookahead.remaining_.find_first_of("()\n", 1);
      if (lookahead.peek(close) != ')')
        throw_syntax_error(line_, "expected a closing parenthesis, got none");
      const std::string_view subscript = lookahead.consume(close + 1).substr(1, close - 1);
      // A member of an array's element keeps the subscript in its name.
      if (lookahead.peek() == '%')
        assignment.name += fmt::format("({}){}", subscript, lookahead.consume_name());
      else assignment.subscripts.append(assignment.subscripts.empty() ? "" : ",").append(subscript);
    }
    if (lookahead.peek() != '=') return {};
    lookahead.consume(1);
    remaining_ = lookahead.remaining_;
    line_ = lookahead.line_;
    return assignment;
  }

  /// Consumes `value`, `count*value` or `count*`.
  void parse_values(Assignment& assignment) {
    int count = 1;
    if (const std::size_t digits = remaining_.find_first_not_of("0123456789");
        digits > 0 && peek(digits) == '*') {
      count = parse_number<int>(consume(digits)).value_or(NamelistGroup::max_value_count + 1);
      consume(1);
      if (count == 0) throw_syntax_error(line_, "expected a repeat count of at least 1, got 0");
      if (namelist_separators.contains(peek())) return append_items(assignment, count, {});
    }
    if (peek() == '\'' || peek() == '"')
      return append_items(assignment, count, Item{parse_string(), true});
    const std::size_t length = peek() == '(' ? std::min(remaining_.find(')'), remaining_.size()) + 1
                                             : remaining_.find_first_of(" \t\r\n\f,;/!&$", 1);
    const std::string_view word = consume(length);
    if (!is_plain_ascii(word))
      throw_syntax_error(
          line_, "expected ASCII text, got a non-ASCII character, such as a no-break space");
    reject_slash_in_value();
    append_items(assignment, count, Item{std::string(word)});
  }

  std::string parse_string() {
    const int first_line = line_;
    const char quote = consume(1).front();
    std::string text;
    while (true) {
      if (!remaining_.contains(quote))
        throw_syntax_error(first_line, "expected a closing quotation mark, got none");
      text += consume(remaining_.find(quote));
      consume(1);
      if (peek() != quote) break;
      text += consume(1);
    }
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
    return text;
  }

  void append_items(Assignment& assignment, int count, const std::optional<Item>& item) {
    constexpr std::size_t characters_per_value = 32;
    value_count_ += count * (1 + (item ? item->text.size() / characters_per_value : 0));
    if (value_count_ > NamelistGroup::max_value_count)
      throw_syntax_error(line_, fmt::format("expected at most {} values in a namelist, got more",
                                            NamelistGroup::max_value_count));
    assignment.items.insert(assignment.items.end(), count, item);
  }

  std::string_view remaining_;
  const std::string& source_;
  int line_ = 1;
  std::size_t value_count_ = 0;
};

} // namespace

std::vector<NamelistGroup> read_namelist(std::string_view text, const std::string& source) {
  return NamelistParser(text, source).read_groups();
}

} // namespace barocline::io
