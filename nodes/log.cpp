#include "nodes/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace gridmarket::nodes {

void open_log(Verbosity verbosity) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("node", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_pattern("%Y-%m-%d %T %l: %v");
  spdlog::set_level(verbosity == Verbosity::kNotices ? spdlog::level::info : spdlog::level::warn);
}

void log_notice(std::string_view text) {
  spdlog::info(text);
}

void log_warning(std::string_view text) {
  spdlog::warn(text);
}

}  // namespace gridmarket::nodes
