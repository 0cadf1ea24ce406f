#include "nodes/selling/listing_builder.hpp"

#include <fmt/format.h>

#include "actors/catalogue.hpp"
#include "nodes/execution/local_executor.hpp"
#include "nodes/jobs/command_spec.hpp"
#include "nodes/log.hpp"
#include "nodes/selling/gpus_for_sale.hpp"

namespace gridmarket::nodes {
namespace {

constexpr Duration kListedLatency = 25ms;

Attributes attributes_of(const Listing& listing, const Machine& machine,
                         const std::vector<Gpu>& gpus, const NodeSettings& settings) {
  Attributes attributes;
  attributes.set("name", listing.name);
  attributes.set("processors", static_cast<double>(listing.cores));
  attributes.set("speed", listing.speed);
  attributes.set("price", listing.base_price.credits());
  attributes.set("memory", listing.memory);
  attributes.set("disk", std::min(machine.disk, settings.limits.disk));
  for (const auto& [name, text] : {std::pair{"os", machine.system},
                                   {"architecture", machine.architecture},
                                   {"vendor", machine.vendor},
                                   {"site", settings.site}}) {
    if (!text.empty()) {
      attributes.set(name, text);
    }
  }
  if (machine.gigahertz > 0) {
    attributes.set("clock", Quantity{machine.gigahertz * 1e9, Dimension::kFrequency});
  }
  if (listing.gpus > 0) {
    attributes.set("gpus", static_cast<double>(listing.gpus));
    describe_gpus(gpus, attributes);
  }
  for (const Attribute& own : settings.attributes) {
    attributes.set(own.name, own.text);
  }
  return attributes;
}

Bytes memory_for_sale(int cores, int of_cores, Bytes of_memory) {
  return cores >= of_cores ? of_memory : Bytes{of_memory.count / of_cores * cores};
}

}  // namespace

SandboxSettings sandbox_settings_for(const std::filesystem::path& folder,
                                     const NodeSettings& settings) {
  std::vector<std::filesystem::path> hidden = settings.hidden;
  hidden.push_back(folder);
  return {.scratch = folder / "scratch/jobs",
          .readable = settings.readable,
          .hidden = std::move(hidden),
          .enabled = settings.sandbox,
          .gpu_devices = settings.gpu_devices};
}

ListingBuilder::ListingBuilder(const NodeEnvironment& environment, JobEvents events)
    : environment_(environment), machine_(this_machine(environment.folder.path())) {
  const NodeSettings& settings = environment.settings;
  SandboxSettings sandbox = sandbox_settings_for(environment.folder.path(), settings);
  const int cores = settings.cores.value_or(machine_.cores);
  if (cores > 0 && !sandbox.enabled) {
    log_warning("the sandbox is off: a job can do whatever this user can");
  }
  const bool sandboxes_here = settings.backend.runs_here && cores > 0 && sandbox.enabled;
  if (const auto trouble = sandboxes_here ? check_sandbox(sandbox) : std::nullopt) {
    log_warning(fmt::format(
        "the sandbox cannot start: {}. {} Until then only your own jobs run here, unsandboxed; "
        "'gridmarket node --no-sandbox' sells without it",
        trouble->cause, trouble->remedy));
    owner_only_ = true;
    sandbox.enabled = false;
  }
  try {
    gpus_ = sandbox.enabled ? gpus_for_sale(settings) : gpus_;
  } catch (const std::runtime_error& error) {
    log_warning(fmt::format("no GPU is for sale: {}", error.what()));
  }
  std::ranges::transform(gpus_, std::back_inserter(sandbox.gpus), &Gpu::number);
  executor_ = settings.backend.open(sandbox, cores, std::move(events));
  // A back end that is down may come back, so the node starts all the same.
  if (const Finding finding =
          settings.backend.check ? settings.backend.check(settings.limits) : Finding{};
      finding.grade != Finding::Grade::kOk) {
    log_warning(fmt::format("{}: {}; {}", finding.check, finding.text, finding.remedy));
  }
}

std::optional<MachineUse> ListingBuilder::remote_use() const {
  if (environment_.settings.backend.runs_here) {
    return std::nullopt;
  }
  const Capacity capacity = executor_->capacity();
  return MachineUse{capacity.load, capacity.memory_load};
}

Listing ListingBuilder::listing() {
  const NodeSettings& settings = environment_.settings;
  const Capacity capacity = executor_->capacity();
  const int cores = std::min(capacity.cores, settings.cores.value_or(capacity.cores));
  // Jobs that run elsewhere have only the node's disk and system in common with this machine.
  const Machine machine = settings.backend.runs_here
                              ? machine_
                              : Machine{.cores = capacity.cores,
                                        .disk = machine_.disk,
                                        .system = machine_.system,
                                        .architecture = capacity.architecture};
  most_cores_ = std::max(most_cores_, cores);
  Listing listing{
      .party = environment_.self,
      .version = static_cast<std::uint64_t>(environment_.started.time_since_epoch().count()),
      .name = environment_.name_of(environment_.self),
      .site = settings.site,
      .endpoint = environment_.address ? to_string(*environment_.address) : "",
      .cores = cores,
      .memory = settings.memory.value_or(memory_for_sale(cores, machine.cores, capacity.memory)),
      .time_limit = std::min(settings.limits.time, capacity.longest_job),
      .base_price = settings.price,
      .max_price = settings.max_price.value_or(
          Price::from_credits(standard_catalogue().make_pricing(settings.rules)->usual_cap() *
                              settings.price.credits())),
      .latency = kListedLatency};
  listing.widest_task = capacity.widest_job;
  // The resource plans with the most cores that it ever had, so it cannot promise with fewer.
  listing.punctual = capacity.backs_promises && cores == most_cores_;
  listing.outage = capacity.outage;
  listing.features = features_of_this_version();
  listing.gpus = settings.backend.runs_here ? static_cast<int>(gpus_.size()) : settings.gpus;
  listing.attributes = attributes_of(listing, machine, gpus_, settings);
  for (const Instrument& instrument : settings.instruments.listed) {
    listing.add_instrument(instrument);
  }
  add_members(listing);
  return listing;
}

void ListingBuilder::add_members(Listing& listing) const {
  const std::vector<std::string>& sell_to = environment_.settings.sell_to;
  if (owner_only_ || !sell_to.empty()) {
    listing.buyers.push_back(environment_.self);
  }
  const auto roster = environment_.membership.roster();
  for (const auto& [party, member] : roster->members()) {
    const std::string& named = environment_.settings.meta_broker;
    if (party != environment_.self && !member.revoked &&
        (member.name == named || to_string(party) == named)) {
      listing.auctioneers = {party, environment_.self};
    }
    if (owner_only_ || party == environment_.self || member.revoked) {
      continue;
    }
    if (roster->same_owner(party, environment_.self)) {
      listing.kin.push_back(party);
    }
    const auto is_member = [&name = member.name, id = to_string(party)](const std::string& each) {
      return each == name || each == id;
    };
    if (std::ranges::any_of(sell_to, is_member)) {
      listing.buyers.push_back(party);
    }
    if (std::ranges::any_of(environment_.settings.network, is_member)) {
      listing.networked.push_back(party);
    }
  }
}

}  // namespace gridmarket::nodes
