// The wire format: a cereal writer, and a reader that is safe on bytes from a stranger.
//
// Integers take seven bits a byte, lowest first, and signed ones are zigzagged. Include none of
// cereal's own types/ headers beside this one: they trust the lengths that they read.
#pragma once

#include <array>
#include <bit>
#include <cereal/cereal.hpp>
#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "market/values/time.hpp"

namespace gridmarket {

/// All that a reader throws.
class MalformedBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How deep lists and pointers may nest.
inline constexpr int kMaxWireDepth = 100;
/// A decoded value's lists and pointers take at most the allowance, plus this many times its bytes.
inline constexpr std::size_t kMaxWireExpansion = 64;
inline constexpr std::size_t kWireAllowance = 4 << 20;

class WireWriter : public cereal::OutputArchive<WireWriter, cereal::AllowEmptyClassElision> {
 public:
  /// Appends to `bytes`.
  explicit WireWriter(std::string& bytes) : OutputArchive(this), bytes_(bytes) {}

  using OutputArchive::operator();
  void operator()() {}

  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
      bytes_.push_back(static_cast<char>(value | 0x80));
    }
    bytes_.push_back(static_cast<char>(value));
  }
  void real(double value);
  void raw(std::string_view bytes) { bytes_.append(bytes); }

 private:
  std::string& bytes_;
};

class WireReader : public cereal::InputArchive<WireReader, cereal::AllowEmptyClassElision> {
 public:
  /// `shift` is added to every Time between Time{} and kNever, to bring it onto our clock.
  explicit WireReader(std::string_view bytes, Duration shift = {})
      : InputArchive(this),
        rest_(bytes),
        shift_(shift),
        memory_(kWireAllowance + bytes.size() * kMaxWireExpansion) {}

  using InputArchive::operator();
  void operator()() {}

  std::uint64_t number(std::uint64_t most);
  double real();
  std::string_view raw(std::size_t size);
  Time shifted(Time time) const;

  /// Reads how many elements follow, each of which will take `element_size` in memory.
  std::size_t open_list(std::size_t element_size);
  void close_list() { --depth_; }

  std::string_view rest() const { return rest_; }
  void expect_end() const;

 private:
  std::string_view rest_;
  Duration shift_;
  std::size_t memory_;
  int depth_ = 0;
};

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  WireWriter writer(bytes);
  writer(value);
  return bytes;
}

/// Throws MalformedBytes unless `bytes` are exactly one T. An enum may hold any value of its
/// underlying type.
template <class T>
T decode(std::string_view bytes, Duration shift = {}) {
  T value{};
  WireReader reader(bytes, shift);
  reader(value);
  reader.expect_end();
  return value;
}

template <std::unsigned_integral T>
void save(WireWriter& out, const T& value) {
  out.number(value);
}

template <std::unsigned_integral T>
void load(WireReader& in, T& value) {
  value = static_cast<T>(in.number(std::numeric_limits<T>::max()));
}

template <std::signed_integral T>
void save(WireWriter& out, const T& value) {
  const auto bits = static_cast<std::uint64_t>(std::int64_t{value}) << 1;
  out.number(value < 0 ? ~bits : bits);
}

template <std::signed_integral T>
void load(WireReader& in, T& value) {
  const std::uint64_t bits = in.number(std::numeric_limits<std::make_unsigned_t<T>>::max());
  value = static_cast<T>((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
}

template <std::floating_point T>
void save(WireWriter& out, const T& value) {
  out.real(value);
}

template <std::floating_point T>
void load(WireReader& in, T& value) {
  value = static_cast<T>(in.real());
}

template <std::same_as<Duration> T>
void save(WireWriter& out, const T& duration) {
  out(duration.count());
}

template <std::same_as<Duration> T>
void load(WireReader& in, T& duration) {
  Duration::rep count = 0;
  in(count);
  duration = Duration{count};
}

template <std::same_as<Time> T>
void save(WireWriter& out, const T& time) {
  out(time.time_since_epoch());
}

template <std::same_as<Time> T>
void load(WireReader& in, T& time) {
  Duration since_epoch{};
  in(since_epoch);
  time = in.shifted(Time{since_epoch});
}

template <std::same_as<std::string> T>
void save(WireWriter& out, const T& text) {
  out.number(text.size());
  out.raw(text);
}

template <std::same_as<std::string> T>
void load(WireReader& in, T& text) {
  text = in.raw(in.number(SIZE_MAX));
}

template <class T, std::size_t N>
void save(WireWriter& out, const std::array<T, N>& array) {
  if constexpr (std::same_as<T, std::uint8_t>) {
    out.raw({reinterpret_cast<const char*>(array.data()), N});
  } else {
    for (const T& element : array) {
      out(element);
    }
  }
}

template <class T, std::size_t N>
void load(WireReader& in, std::array<T, N>& array) {
  if constexpr (std::same_as<T, std::uint8_t>) {
    in.raw(N).copy(reinterpret_cast<char*>(array.data()), N);
  } else {
    for (T& element : array) {
      in(element);
    }
  }
}

template <class First, class Second>
void save(WireWriter& out, const std::pair<First, Second>& pair) {
  out(pair.first, pair.second);
}

template <class First, class Second>
void load(WireReader& in, std::pair<First, Second>& pair) {
  in(pair.first, pair.second);
}

template <class T>
void save(WireWriter& out, const std::vector<T>& list) {
  out.number(list.size());
  for (const T& element : list) {
    out(element);
  }
}

template <class T>
void load(WireReader& in, std::vector<T>& list) {
  list.clear();
  list.resize(in.open_list(sizeof(T)));
  for (T& element : list) {
    in(element);
  }
  in.close_list();
}

template <class Key, class Value, class Less>
void save(WireWriter& out, const std::map<Key, Value, Less>& map) {
  out.number(map.size());
  for (const auto& entry : map) {
    out(entry);
  }
}

template <class Key, class Value, class Less>
void load(WireReader& in, std::map<Key, Value, Less>& map) {
  std::vector<std::pair<Key, Value>> entries;
  in(entries);
  map = {std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end())};
}

template <class T>
void save(WireWriter& out, const std::optional<T>& value) {
  out(value.has_value());
  if (value) {
    out(*value);
  }
}

template <class T>
void load(WireReader& in, std::optional<T>& value) {
  value.reset();
  if (in.number(1) == 1) {
    in(value.emplace());
  }
}

/// A pointer is a list of no or one element. Two pointers to one value arrive as two values.
template <class T>
void save(WireWriter& out, const std::shared_ptr<const T>& pointer) {
  out(pointer != nullptr);
  if (pointer) {
    out(*pointer);
  }
}

template <class T>
void load(WireReader& in, std::shared_ptr<const T>& pointer) {
  const std::size_t count = in.open_list(sizeof(T));
  if (count > 1) {
    throw MalformedBytes("a pointer has several values");
  }
  pointer.reset();
  if (count == 1) {
    auto value = std::make_shared<T>();
    in(*value);
    pointer = std::move(value);
  }
  in.close_list();
}

template <class... Ts>
void save(WireWriter& out, const std::variant<Ts...>& variant) {
  out.number(variant.index());
  std::visit([&](const auto& alternative) { out(alternative); }, variant);
}

template <class... Ts>
void load(WireReader& in, std::variant<Ts...>& variant) {
  using Load = void (*)(WireReader&, std::variant<Ts...>&);
  static constexpr std::array<Load, sizeof...(Ts)> kLoads{
      [](WireReader& from, std::variant<Ts...>& into) { from(into.template emplace<Ts>()); }...};
  kLoads[in.number(sizeof...(Ts) - 1)](in, variant);
}

}  // namespace gridmarket

CEREAL_SETUP_ARCHIVE_TRAITS(gridmarket::WireReader, gridmarket::WireWriter)
