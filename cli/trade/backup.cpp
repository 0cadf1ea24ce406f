// `gridmarket backup`: copies the node's folder, also while the node runs.
#include "nodes/journal/backup.hpp"

#include "cli/commands.hpp"
#include "cli/trade/parts/node_folder.hpp"

namespace gridmarket::cli {
namespace {

struct BackupOptions {
  FolderOption folder;
  std::string copy;
};

int run_backup(const BackupOptions& options) {
  nodes::back_up(options.folder.path(), options.copy);
  return kSuccess;
}

}  // namespace

Command backup_command() {
  const auto options = std::make_shared<BackupOptions>();
  return {
      .name = "backup",
      .summary = "Copy the node's folder, also while it runs",
      .example = "gridmarket backup ~/node-monday",
      .options = {{"COPY", "", "A new folder, from which the node can start", &options->copy},
                  options->folder.option()},
      .run = [options] { return run_backup(*options); },
  };
}

}  // namespace gridmarket::cli
