#include "nodes/execution/runner/runner.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>

#include "nodes/execution/runner/job_input.hpp"
#include "nodes/execution/runner/process_tree.hpp"
#include "nodes/execution/runner/watch.hpp"

namespace gridmarket::nodes {
namespace {

/// Without a sandbox a process may fork while its tree is killed, so the killing is repeated.
constexpr Duration kKillAgain = 10ms;

/// Makes `stream` a pipe, and gives the end to read.
Descriptor pipe_from(int stream) {
  std::array<int, 2> ends{};
  or_throw(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), "making a pipe");
  or_throw(dup2(Descriptor(ends[1]).get(), stream), "placing a pipe");
  return Descriptor(ends[0]);
}

/// `usage` is of a process and of all the descendants that it waited for.
void add_use(ResourceUse& used, const rusage& usage) {
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
    used.cpu += std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  }
  used.max_rss = std::max(used.max_rss, Bytes{usage.ru_maxrss * 1024});
}

Descriptor watch_child_exits() {
  sigset_t signals{};
  sigaddset(&signals, SIGCHLD);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(or_throw(signalfd(-1, &signals, SFD_CLOEXEC), "watching for processes"));
}

}  // namespace

/// One job, from its start until no process of it is left.
struct Runner::Run {
  RunRequest request;
  Instant start;
  pid_t first = 0;
  bool has_processes = true;
  std::int64_t printed = 0;
  /// Set once the job is ending.
  std::optional<Instant> kill_at;
  RunReport report{};
  std::optional<JobInput> input;

  void ask_to_end(Limit limit) {
    if (!kill_at) {
      report.limit = limit;
      kill_at = this_instant() + request.limits.grace;
      ProcessTree::signal(SIGTERM);
      ProcessTree::signal(SIGCONT);
    }
  }

  void end_now(Limit limit) {
    note_limit(limit);
    kill_at = this_instant();
  }

  void note_limit(Limit limit) {
    if (report.limit == Limit::none) {
      report.limit = limit;
    }
  }
};

Runner::Runner(RunnerChannel channel, JobFolders job_folders)
    : channel_(std::move(channel)),
      job_folders_(std::move(job_folders)),
      child_exits_(watch_child_exits()),
      streams_{pipe_from(STDOUT_FILENO), pipe_from(STDERR_FILENO)} {}

void Runner::serve() {
  channel_.send(ChannelMessage::ready);
  while (!hung_up_) {
    const std::optional<RunnerChannelFrame> frame = channel_.next();
    if (!frame) {
      hung_up_ = !channel_.read();
    } else if (frame->kind == ChannelMessage::start) {
      channel_.send(ChannelMessage::ended, raw_bytes(run(frame->body)));
    }
  }
  job_folders_.clear();
}

RunReport Runner::run(std::string_view request) {
  Run run{from_raw_bytes<RunRequest>(request)};
  std::string_view words = request.substr(sizeof(RunRequest));
  const auto next_word = [&words] {
    std::string word(words.substr(0, words.find('\0')));
    words.remove_prefix(word.size() + 1);
    return word;
  };
  try {
    job_folders_.enter(next_word(), run.request.staged);
    for (std::uint32_t link = 0; link < run.request.links; ++link) {
      const std::string name = next_word();
      job_folders_.add_link(name, next_word());
    }
    run.input.emplace(run.request.input, channel_);
  } catch (const std::system_error& error) {
    return {.start_error = error.code().value()};
  }
  if (!CPU_EQUAL(&processors_, &run.request.processors)) {
    processors_ = run.request.processors;
    // This fails only if our cpuset has lost all of them, and the job then runs on what is left.
    sched_setaffinity(0, sizeof processors_, &processors_);
  }
  // The pipes outlive each job, and the last one may have changed how they behave.
  fcntl(STDOUT_FILENO, F_SETFL, 0);
  fcntl(STDERR_FILENO, F_SETFL, 0);

  run.start = this_instant();
  const Launched launched = launch_command(run.request, words);
  run.first = launched.pid;
  run.report.start_error = launched.error;
  if (launched.pid > 0) {
    follow(run);
  }
  for (std::size_t stream = 0; stream < streams_.size();) {
    stream += forward_output(run, stream) ? 0 : 1;
  }
  run.report.input_read = {run.input->bytes_read()};
  if (run.input->overrun()) {
    run.note_limit(Limit::input);
  }
  ProcessTree::remove_ipc_objects();
  job_folders_.remove_links();
  run.report.overfull = job_folders_.measure() > run.request.limits.disk;
  if (run.report.overfull) {
    run.note_limit(Limit::disk);
  }
  return run.report;
}

void Runner::follow(Run& run) {
  LimitWatch watch(run.request, job_folders_, run.start);
  const Instant time_up = run.start + run.request.limits.time;
  read_frames(run);
  while (run.has_processes) {
    const Instant now = this_instant();
    if (const Limit passed = watch.check(); passed != Limit::none) {
      run.end_now(passed);
    }
    if (now >= time_up) {
      run.ask_to_end(Limit::time);
    }
    if (run.kill_at && this_instant() >= *run.kill_at) {
      ProcessTree::signal(SIGKILL);
      run.kill_at = this_instant() + kKillAgain;
    }

    std::array<pollfd, 5> watched{{{streams_[0].get(), POLLIN, 0},
                                   {streams_[1].get(), POLLIN, 0},
                                   {child_exits_.get(), POLLIN, 0},
                                   {hung_up_ ? -1 : channel_.descriptor(), POLLIN, 0},
                                   run.input->watched()}};
    await_any(watched, std::min({run.kill_at.value_or(time_up), watch.next_check(),
                                 run.input->next_check()}));
    if (run.input->overrun()) {
      run.end_now(Limit::input);
    } else if (watched[4].revents != 0 || this_instant() >= run.input->next_check()) {
      run.input->advance();
    }
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
      if (watched[stream].revents != 0) {
        forward_output(run, stream);
      }
    }
    if (watched[2].revents != 0) {
      reap(run);
    }
    if (watched[3].revents != 0) {
      hung_up_ = !channel_.read();
      read_frames(run);
    }
  }
}

void Runner::read_frames(Run& run) {
  while (const std::optional<RunnerChannelFrame> frame = channel_.next()) {
    if (frame->kind == ChannelMessage::stop) {
      run.ask_to_end(Limit::none);
    } else {
      run.input->take(*frame);
    }
  }
  if (hung_up_) {
    run.end_now(Limit::none);
  }
}

bool Runner::forward_output(Run& run, std::size_t stream) {
  std::array<char, 1 << 16> buffer;
  const ssize_t size = read(streams_[stream].get(), buffer.data(), buffer.size());
  if (size <= 0) {
    return false;
  }
  const std::int64_t kept =
      std::min<std::int64_t>(size, run.request.limits.output.count - run.printed);
  if (kept > 0) {
    run.printed += kept;
    channel_.send(stream == 0 ? ChannelMessage::out : ChannelMessage::err,
                  std::string_view(buffer.data(), kept));
  }
  if (kept < size) {
    run.end_now(Limit::output);
  }
  return true;
}

void Runner::reap(Run& run) const {
  signalfd_siginfo exit_signal{};
  or_throw(static_cast<int>(read(child_exits_.get(), &exit_signal, sizeof exit_signal)),
           "reading a signal");
  int status = 0;
  pid_t pid = 0;
  rusage usage{};
  while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
    add_use(run.report.used, usage);
    if (pid == run.first) {
      run.first = 0;
      // A shell exits when a fork is refused, before a periodic check can see the limit reached.
      if (status != 0 && !run.kill_at && ProcessTree::remains() &&
          ProcessTree().threads() >= run.request.limits.processes) {
        run.note_limit(Limit::processes);
      }
      run.report.status = status;
      // Processes that outlive the first are killed now, unless they were already given time to
      // end.
      run.kill_at = run.kill_at.value_or(run.start);
    }
  }
  run.has_processes = pid == 0;
  run.report.ran = this_instant() - run.start;
}

}  // namespace gridmarket::nodes
