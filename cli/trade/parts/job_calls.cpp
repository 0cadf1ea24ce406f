#include "cli/trade/parts/job_calls.hpp"

#include <fmt/format.h>

#include "cli/notice.hpp"
#include "cli/trade/parts/signals.hpp"
#include "nodes/control/client.hpp"
#include "nodes/handlers/job_view.hpp"
#include "nodes/identity/digest.hpp"
#include "nodes/system/files.hpp"

namespace gridmarket::cli {
namespace {

template <class Request, class Hear>
void ask_about_job(const std::filesystem::path& folder, const Request& request, Hear hear) {
  try {
    nodes::ask(folder, request, hear);
  } catch (const nodes::HungUp&) {
    throw std::runtime_error(
        fmt::format("the node stopped. Job {0} is kept: start the node again, and then "
                    "'gridmarket wait {0}'",
                    request.id));
  }
}

nodes::Acknowledgement acknowledgement_on(nodes::ControlLine& line) {
  nodes::Acknowledgement answer;
  nodes::json::read_line(nodes::next_reply(line).value(), answer);
  return answer;
}

/// The node gives up the submission, unless it is too late. A second signal ends this process.
nodes::Acknowledgement withdraw(const std::filesystem::path& folder, std::uint64_t ticket,
                                nodes::ControlLine& line) try {
  await_stop_signal();
  release_signals();
  nodes::ask(folder, nodes::WithdrawRequest{ticket});
  nodes::Acknowledgement answer = acknowledgement_on(line);
  hold_signals();
  raise_stop_signal();
  return answer;
} catch (const nodes::HungUp&) {
  throw;
} catch (const std::runtime_error&) {
  throw Interrupted();
}

}  // namespace

nodes::Acknowledgement submit_job(const std::filesystem::path& folder,
                                  nodes::SubmitRequest request) {
  hold_signals_and_hangup();
  request.ticket = nodes::unpredictable_number() | 1U;
  nodes::ControlLine line = nodes::call_node(folder, nodes::json::to_line(request));
  nodes::Acknowledgement answer = await_input_or_stop(line.descriptor())
                                      ? acknowledgement_on(line)
                                      : withdraw(folder, request.ticket, line);
  for (const nodes::Notice& notice : answer.notices) {
    print_notice(notice.text);
  }
  return answer;
}

void read_logs(const std::filesystem::path& folder, const nodes::LogsRequest& request,
               const std::function<void(const nodes::Output&)>& on_output,
               const std::function<void(std::uint64_t offset)>& on_input_wanted) {
  ask_about_job(folder, request, [&](const nodes::LogsRequest::Reply& reply) {
    if (const auto* notice = std::get_if<nodes::Notice>(&reply)) {
      print_notice(notice->text);
    } else if (const auto* wanted = std::get_if<nodes::InputPrompt>(&reply)) {
      on_input_wanted(wanted->offset);
    } else if (const auto& output = std::get<nodes::Output>(reply); output.is_error) {
      nodes::write_whole(STDERR_FILENO, output.bytes);
    } else {
      on_output(output);
    }
  });
}

void print_logs(const std::filesystem::path& folder, const std::string& id, bool follow, int out) {
  read_logs(folder, {id, follow},
            [out](const nodes::Output& output) { nodes::write_whole(out, output.bytes); });
}

void check_ids(const std::filesystem::path& folder, const std::vector<std::string>& ids) {
  if (ids.size() > 1) {
    for (const std::string& id : ids) {
      nodes::ask(folder, nodes::JobsRequest{.id = id, .summary = true});
    }
  }
}

nodes::Conclusion await_job(const std::filesystem::path& folder, const std::string& id) {
  nodes::Conclusion conclusion;
  bool progress_shown = false;
  const auto hear = [&](const nodes::WaitRequest::Reply& reply) {
    if (std::exchange(progress_shown, false)) {
      std::fputs("\r\033[K", stderr);
    }
    if (const auto* tally = std::get_if<nodes::Tally>(&reply)) {
      std::fputs(fmt::format("job {}: {}", id, to_string(*tally)).c_str(), stderr);
      progress_shown = true;
    } else if (const auto* notice = std::get_if<nodes::Notice>(&reply)) {
      print_notice(notice->text);
    } else {
      conclusion = std::get<nodes::Conclusion>(reply);
    }
  };
  ask_about_job(folder, nodes::WaitRequest{id, isatty(STDERR_FILENO) == 1}, hear);
  return conclusion;
}

int report_conclusion(const std::string& id, const nodes::Conclusion& conclusion) {
  if (conclusion.undelivered) {
    print_notice(
        fmt::format("cannot deliver the outputs of job {0}: {1}. They are kept, and "
                    "'gridmarket wait {0}' tries again",
                    id, *conclusion.undelivered));
  }
  if (!conclusion.failure) {
    return conclusion.undelivered || conclusion.set_aside ? kFailure : kSuccess;
  }
  const nodes::JobRow& task = *conclusion.failure;
  if (task.item) {
    print_notice(to_string(conclusion.tally));
  }
  print_notice(fmt::format("job {} {}{}{}: {}", nodes::task_name(task.job, task.item),
                           to_string(task.state), task.node.empty() ? "" : " on ", task.node,
                           task.reason));
  return kFailure;
}

}  // namespace gridmarket::cli
