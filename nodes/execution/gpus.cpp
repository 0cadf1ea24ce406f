#include "nodes/execution/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "nodes/execution/child_process.hpp"
#include "nodes/execution/mount_places.hpp"

namespace gridmarket::nodes {
namespace {

/// nvidia-smi may have to load the driver first.
constexpr Duration kDriverToolPatience = 30s;

std::string ask_driver_tool(const std::vector<std::string>& command) {
  const Descriptor printed = memory_file();
  ChildProcess tool(command, {-1, printed.get(), printed.get()}, {});
  if (!tool.end_by(this_instant() + kDriverToolPatience)) {
    throw std::runtime_error(command.front() + " failed: " + last_lines(read_memory_file(printed)));
  }
  return read_memory_file(printed);
}

/// They must match the kernel's driver, so an environment or an image cannot bring its own.
std::vector<Mount> find_driver_libraries() {
  std::string listing;
  try {
    listing = ask_driver_tool({"ldconfig", "-p"});
  } catch (const std::system_error&) {
    // An ordinary user's PATH may lack /sbin.
    listing = ask_driver_tool({"/sbin/ldconfig", "-p"});
  }
  std::vector<Mount> libraries;
  std::istringstream lines(listing);
  // Such as: libcuda.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libcuda.so.1
  for (std::string name, rest; lines >> name && std::getline(lines, rest);) {
    const std::size_t arrow = rest.find("=> ");
    const std::string place = fmt::format("{}/{}", kDriverFolder, name);
    if ((name.starts_with("libcuda.so") || name.starts_with("libnvidia-") ||
         name.starts_with("libnvcuvid.so")) &&
        arrow != std::string::npos && rest.find("64") < arrow &&
        std::ranges::count(libraries, place, &Mount::place) == 0) {
      libraries.push_back({rest.substr(arrow + 3), place});
    }
  }
  return libraries;
}

}  // namespace

std::vector<Gpu> find_gpus() {
  pugi::xml_document report;
  if (!report.load_string(ask_driver_tool({"nvidia-smi", "--query", "--xml-format"}).c_str())) {
    throw std::runtime_error("nvidia-smi's report is not XML");
  }
  std::vector<Gpu> gpus;
  for (const pugi::xml_node gpu : report.child("nvidia_smi_log").children("gpu")) {
    // "N/A" stands there under WSL, which has no device file for each GPU.
    if (const std::string number = gpu.child_value("minor_number");
        !number.empty() && std::isdigit(static_cast<unsigned char>(number.front())) != 0) {
      const std::int64_t mebibytes = gpu.child("fb_memory_usage").child("total").text().as_int();
      gpus.push_back({std::stoi(number), gpu.child_value("product_name"), {mebibytes << 20}});
    }
  }
  std::ranges::sort(gpus, {}, &Gpu::number);
  return gpus;
}

std::vector<int> gpus_of_slurm_step() {
  const char* list = std::getenv("SLURM_STEP_GPUS");
  std::istringstream text(list != nullptr ? list : "");
  std::vector<int> numbers;
  for (int number = 0; text >> number; text.ignore()) {
    numbers.push_back(number);
  }
  return numbers;
}

void attach_gpus(Job& job, const std::vector<int>& numbers,
                 const std::filesystem::path& device_folder) {
  for (const int number : numbers) {
    job.sandbox.devices.push_back(device_folder / fmt::format("nvidia{}", number));
  }
  for (const char* control : {"nvidiactl", "nvidia-uvm", "nvidia-uvm-tools"}) {
    if (exists(device_folder / control)) {
      job.sandbox.devices.push_back(device_folder / control);
    }
  }
  std::ranges::move(find_driver_libraries(), std::back_inserter(job.sandbox.mounts));
  const std::string folder = kDriverFolder;
  const auto own = std::ranges::find_if(job.environment, [](const std::string& variable) {
    return variable.starts_with("LD_LIBRARY_PATH=");
  });
  if (own != job.environment.end()) {
    *own += ':' + folder;
  } else {
    job.environment.push_back("LD_LIBRARY_PATH=" + folder);
  }
}

}  // namespace gridmarket::nodes
