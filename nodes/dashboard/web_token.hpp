// Who may see the dashboard: whoever has its token, and asks for it by a name of this machine.
#pragma once

#include <filesystem>
#include <optional>

#include "nodes/dashboard/web_server.hpp"

namespace gridmarket::nodes {

class WebToken {
 public:
  /// Makes the file if there is none, so that it lasts across restarts. Throws InputError if the
  /// file holds no token.
  explicit WebToken(const std::filesystem::path& file);

  const std::string& text() const { return text_; }
  std::optional<WebReply> refusal_of(const WebRequest& request) const;

 private:
  std::string text_;
};

}  // namespace gridmarket::nodes
