#include "nodes/hosting/cast.hpp"

#include "nodes/log.hpp"

namespace gridmarket::nodes {
namespace {

/// Keeps a role that fails again and again from taking a whole core.
constexpr Duration kRestartPause = 100ms;

bool log_and_restart(Troupe::Part /*part*/, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    log_warning(std::string("a role failed, and restarts from the journal: ") + error.what());
  }
  return true;
}

}  // namespace

void Cast::open(const std::vector<RoleRecipe>& recipes) {
  // The first performers are made here, so that their errors stop the start.
  const auto firsts = std::make_shared<std::map<RoleKind, std::unique_ptr<Performer>>>();
  for (const RoleRecipe& recipe : recipes) {
    (*firsts)[recipe.kind] = restored(recipe);
  }
  const std::scoped_lock lock(mutex_);
  troupe_ = std::make_unique<Troupe>(Troupe::Pacing::kFree, log_and_restart);
  for (const RoleRecipe& recipe : recipes) {
    parts_[recipe.kind] = troupe_->spawn([this, recipe, firsts] {
      std::unique_ptr<Performer>& first = firsts->at(recipe.kind);
      return first ? std::move(first) : restarted(recipe);
    });
  }
}

std::unique_ptr<Performer> Cast::restored(const RoleRecipe& recipe) {
  std::unique_ptr<Role> role = recipe.make();
  const auto restore = [&](const Fact& fact) { role->restore(fact); };
  if (recipe.kind == RoleKind::kBroker) {
    backstage_.premises.records.replay_jobs(restore);
  }
  std::ranges::for_each(backstage_.premises.records.standing(), restore);
  return std::make_unique<RoleHost>(recipe.kind, std::move(role), backstage_, backlog_);
}

std::unique_ptr<Performer> Cast::restarted(const RoleRecipe& recipe) {
  backlog_.clear(recipe.kind);
  std::this_thread::sleep_for(kRestartPause);
  backstage_.journal.flush();
  recipe.after_failure();
  return restored(recipe);
}

void Cast::post(Envelope&& envelope) {
  const std::shared_lock lock(mutex_);
  if (const auto part = parts_.find(envelope.to.role); part != parts_.end()) {
    backlog_.add(envelope.to.role);
    troupe_->post(part->second, std::move(envelope));
  }
}

void Cast::close() {
  {
    const std::scoped_lock lock(mutex_);
    parts_.clear();
  }
  troupe_.reset();
}

}  // namespace gridmarket::nodes
