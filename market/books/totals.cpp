#include "market/books/totals.hpp"

#include <utility>

namespace gridmarket {

Money& Totals::operator[](Party peer) {
  if (Line& line = lines_[place_of(peer)]; line.peer == peer) {
    return line.total;
  }
  if (8 * ++taken_ > 7 * lines_.size()) {
    for (const Line& line : std::exchange(lines_, std::vector<Line>(4 * lines_.size()))) {
      if (line.peer != kNobody) {
        lines_[place_of(line.peer)] = line;
      }
    }
  }
  Line& line = lines_[place_of(peer)];
  line.peer = peer;
  return line.total;
}

std::size_t Totals::place_of(Party peer) const {
  std::size_t place = home_of(peer);
  while (lines_[place].peer != peer && lines_[place].peer != kNobody) {
    place = (place + 1) & (lines_.size() - 1);
  }
  return place;
}

}  // namespace gridmarket
