// The one adapter that makes roles CAF actors, for the `actors` engine and for nodes.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "actors/role.hpp"

namespace gridmarket {

/// A role with the host's side of it. Its actor alone calls it, one call at a time.
class Performer {
 public:
  virtual ~Performer() = default;

  virtual void start() = 0;
  virtual void handle(const Envelope& envelope) = 0;
};

/// A CAF actor system, with an actor for each performer and a supervisor over them.
class Troupe {
 public:
  enum class Pacing {
    /// Actors run on CAF's own thread, and any thread may post.
    kFree,
    /// Actors run only inside `settle`, on the caller's thread, so that runs repeat exactly.
    kStepped,
  };

  /// Names an actor across its restarts.
  enum class Part : std::uint32_t {};

  /// Makes a performer, on its actor's thread: at first, and again after each failure.
  using Casting = std::function<std::unique_ptr<Performer>()>;

  /// Hears what a performer threw, and returns whether to restart it. What was posted to the
  /// failed actor and not yet handled is lost.
  using FailureHandler = std::function<bool(Part, const std::exception_ptr&)>;

  Troupe(Pacing pacing, FailureHandler on_failure);
  /// Stops every actor, and waits for them.
  ~Troupe();

  Part spawn(Casting casting);
  void post(Part part, Envelope&& envelope);
  /// Under kStepped, runs the actors until none has mail.
  void settle();

 private:
  struct Stage;
  std::unique_ptr<Stage> stage_;
};

}  // namespace gridmarket
