// --shared, --with and --image, through real nodes.
#include <doctest/doctest.h>

#include <csignal>

#include "grid/jobs/shell.hpp"
#include "support/grid/sandbox.hpp"
#include "support/grid/slurm_node.hpp"
#include "support/grid/tar.hpp"

namespace gridmarket::testing {
namespace {

/// Makes `root`, a folder with busybox, and `oci`, an image of it with one variable.
constexpr const char* kMakeImage = R"(set -e
mkdir -p root/bin root/etc; cp /bin/busybox root/bin; echo inside >root/etc/greeting
for name in sh cat ls; do ln -s /bin/busybox root/bin/$name; done
ln -s /etc/greeting root/link; ln -s /oldroot/tmp root/etc/passwd; ln -s /oldroot/tmp root/job
umoci init --layout oci; umoci new --image oci:v1; umoci insert --rootless --image oci:v1 root /
umoci config --image oci:v1 --config.env FROM_IMAGE=yes)";

/// Debian's numpy, in a venv of Debian's Python.
constexpr const char* kMakeVenv = R"(set -e
/usr/bin/python3 -m venv --without-pip venv
cp -a /usr/lib/python3/dist-packages/numpy venv/lib/python3*/site-packages)";

struct SharingGrid {
  explicit SharingGrid(const std::string& seller_settings = "")
      : seller(grid.add("seller", {.settings = seller_settings})) {}

  std::string at_desk(const std::string& script) const { return printed_by(buyer, script); }
  /// The seller's copies of the files of that name, as `find -printf` gives them.
  std::string cached(const std::string& name, const std::string& format) const {
    return at_desk("find " + (seller.folder() / "cache").string() + " -name " + name +
                   " -printf '" + format + "\\n' | sort -u");
  }

  Grid grid;
  GridNode& buyer = grid.add("buyer", {.cores = 0});
  GridNode& seller;
};

bool has_micromamba() {
  return Process({"sh", "-c", "command -v micromamba"}).wait().code == 0;
}

}  // namespace

TEST_CASE_FIXTURE(SharingGrid,
                  "shared files are sent once, and are never stale or damaged" * needs_sandbox()) {
  buyer.write("ref/big", std::string(3'000'000, 'x'));
  buyer.write("ref/sub/small", "one\n");
  buyer.write("ref/sub/twin", "one\n");
  buyer.write("ref/empty", "");
  buyer.write("single", "alone\n");
  at_desk("ln -s sub/small ref/inner; ln -s ../single ref/outer; chmod 600 ref/sub/twin");
  const std::string read =
      "gridmarket run --shared ref --shared single -- "
      "sh -c 'cat ref/inner ref/sub/twin ref/outer single ref/empty; wc -c <ref/big; ls ref/sub'";
  CHECK(at_desk(read) == "one\none\nalone\nalone\n3000000\nsmall\ntwin\n");
  CHECK(mentions(shell(buyer, "gridmarket run --shared ref -- touch ref/new").err, "Read-only"));
  CHECK(at_desk(
            "gridmarket logs $(gridmarket submit --wait --array 1-2 --keep-paths --shared ref/sub "
            "--shared single --output '*' -- cat ref/sub/small single)") ==
        "one\nalone\none\nalone\n");
  const std::string inode = cached("big", "%i");

  // The same size and the same time of modification.
  at_desk("cp -p ref/sub/small was; echo two >ref/sub/small; touch -r was ref/sub/small");
  const std::string changed = "two\none\nalone\nalone\n3000000\nsmall\ntwin\n";
  CHECK(at_desk(read) == changed);
  CHECK(cached("big", "%i") == inode);
  CHECK(at_desk("find ../node/parcels -size +2M | wc -l") == "1\n");

  for (const char* damage : {"-name small -execdir sh -c 'cp -p small ../../was; echo bad >small; "
                             "touch -r ../../was small' \\;",
                             "-name twin -delete", "-name sub -exec touch {}/extra \\;",
                             "-name listing -exec truncate -s 9 {} +"}) {
    at_desk("find " + (seller.folder() / "cache").string() + " " + damage);
    CHECK(at_desk(read) == changed);
  }
  const std::string kept = cached("big", "%i");
  seller.stop(SIGKILL);
  seller.start();
  CHECK(at_desk(read) == changed);
  CHECK(mentions(kept, cached("big", "%i")));

  CHECK(mentions(refusal_by(buyer, "gridmarket run --shared ref --input ref -- true"),
                 "--shared ref: 'ref' is in the job's folder already"));
  CHECK(mentions(refusal_by(buyer, "gridmarket run --shared /proc/version -- true"),
                 "changed while it was copied"));
  CHECK(mentions(refusal_by(buyer, "mkfifo ref/pipe; gridmarket run --shared ref -- true"),
                 "ref/pipe: only files"));
}

TEST_CASE_FIXTURE(SharingGrid,
                  "a buyer's damaged copy fails one job with its cause, and is mended" *
                      needs_sandbox()) {
  buyer.write("data", "right\n");
  seller.stop(SIGTERM);
  buyer.ask({"submit", "--retries", "0", "--shared", "data", "--", "cat", "data"});
  at_desk("echo wrong >$(grep -lx right ../node/parcels/content/?*[0-9a-f] 2>/dev/null)");
  seller.start();
  CHECK(mentions(buyer.run({"wait", "1"}).err, "does not match its hash"));
  CHECK(buyer.ask({"logs", "1"}).empty());
  CHECK(at_desk("gridmarket run --shared data -- cat data") == "right\n");
}

TEST_CASE("a seller's cache evicts the oldest, refuses what cannot fit, and keeps buyers apart" *
          needs_sandbox()) {
  SharingGrid sharing("cache_limit = '2500kB'");
  for (const char* name : {"a", "b", "c"}) {
    sharing.buyer.write(std::string(name) + "/" + name, std::string(1'000'000, *name));
  }
  sharing.at_desk("for each in a b a c; do gridmarket run --shared $each -- true || exit; done");
  CHECK(sharing.cached("'[abc]'", "%f") == "a\nc\n");
  CHECK(mentions(shell(sharing.buyer, "gridmarket run --retries 0 --shared . -- true").err,
                 "the seller's cache_limit is"));

  GridNode& other = sharing.grid.add("other", {.cores = 0});
  printed_by(other, "cp -a " + (sharing.buyer.desk() / "c").string() +
                        " .; gridmarket run --shared c -- true");
  CHECK(std::ranges::count(sharing.cached("c", "%i"), '\n') == 2);
}

TEST_CASE_FIXTURE(SharingGrid,
                  "a job goes to the seller that has its shared files" * needs_sandbox()) {
  grid.add("second", {.tables = kHastyMarket});
  buyer.write("data", "x");
  const std::string first =
      buyer.ask({"submit", "--wait", "--on", "second", "--shared", "data", "--", "true"});
  int there = 0;
  for (int round = 0; round < 12; ++round) {
    const std::string id = buyer.ask({"submit", "--wait", "--shared", "data", "--", "true"});
    there += buyer.job(id)["node"] == buyer.job(first)["node"] ? 1 : 0;
  }
  // A seller whose call comes late can lose one.
  CHECK(there >= 11);
}

TEST_CASE_FIXTURE(SharingGrid, "a sweep imports numpy from a venv, with the venv's own Python" *
                                   needs_sandbox()) {
  at_desk(kMakeVenv);
  const std::string prefix = canonical(buyer.desk() / "venv");
  CHECK(at_desk("gridmarket logs $(gridmarket submit --wait --array 3-4 --with venv -- python -c "
                "'import numpy, os, sys; print(numpy.arange({}).sum(), sys.prefix, "
                "os.__file__.split(\"/\")[1])')") ==
        "3 " + prefix + " .gridmarket\n6 " + prefix + " .gridmarket\n");
  CHECK(at_desk("gridmarket run --with venv/ -- venv/bin/python -c 'print(1)'") == "1\n");
  CHECK(mentions(refusal_by(buyer, "gridmarket run --with . -- true"), "no conda environment"));

  // The header of a program for the IBM Z.
  buyer.write("foreign/conda-meta/history", "");
  buyer.write("foreign/bin/tool",
              std::string("\177ELF\2\2") + std::string(13, '\0') + '\26' + std::string(60, '\0'));
  CHECK(mentions(refusal_by(buyer, "gridmarket run --with foreign -- tool"),
                 "architecture s390x, which no member has"));
}

TEST_CASE_FIXTURE(SharingGrid, "a sweep imports numpy from a conda environment" *
                                   doctest::skip(!sandbox_allowed() || !has_micromamba())) {
  const std::string prefix = canonical(buyer.desk()) / "env";
  const Exit made =
      Process({"micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
               "--override-channels", "--channel", "conda-forge", "python=3.11", "numpy"})
          .wait();
  REQUIRE_MESSAGE(made.code == 0, made.err);
  CHECK(at_desk("gridmarket logs $(gridmarket submit --wait --array 3-4 --with env -- python -c "
                "'import numpy, sys; print(numpy.linalg.det(numpy.eye({})), sys.prefix)')") ==
        "1.0 " + prefix + "\n1.0 " + prefix + "\n");
}

TEST_CASE_FIXTURE(SharingGrid, "a program runs in an image of each form, and sees nothing else" *
                                   needs_sandbox()) {
  at_desk(kMakeImage);
  at_desk(
      "skopeo --insecure-policy copy oci:oci docker-archive:docker.tar && "
      "skopeo --insecure-policy copy oci:oci oci-archive:oci.tar && mv oci.tar a:b.tar");
  buyer.write("data", "shared\n");
  for (const std::string image : {"root", "oci", "docker.tar", "a:b.tar", "oci"}) {
    CHECK(at_desk("gridmarket run --image " + image +
                  " --shared data -- sh -c 'cat /link data; echo $FROM_IMAGE $(ls /)'") ==
          std::string("inside\nshared\n") + (image == "root" ? "" : "yes ") +
              "bin dev etc job link proc tmp\n");
  }
  CHECK(mentions(refusal_by(buyer, "gridmarket run --image data -- true"),
                 "neither a 'docker save' archive"));
  at_desk("cp -r oci foreign; umoci config --image foreign:v1 --architecture s390x");
  CHECK(
      mentions(refusal_by(buyer, "gridmarket run --image foreign -- true"), "architecture s390x"));
  write_tar(buyer.desk() / "layer.tar", {{"../../outside"}});
  at_desk("umoci raw add-layer --image oci:v1 layer.tar");
  CHECK(mentions(refusal_by(buyer, "gridmarket run --image oci -- true"),
                 "../../outside: the path leaves its folder"));
}

TEST_CASE("shared files, an image and a pipeline's inputs reach a job through Slurm" *
          needs_cluster()) {
  const SlurmCluster slurm;
  Grid grid;
  const GridNode& buyer = grid.add("buyer", {.cores = 0});
  grid.add("site", cluster_plan(slurm));
  printed_by(buyer, kMakeImage);
  buyer.write("data", "shared\n");
  buyer.ask(with_script({"submit", "--keep-paths", "--output", "out/*"}, "echo first >out/a"));
  CHECK(printed_by(buyer,
                   "gridmarket run --input-from 1 --image oci --shared data -- "
                   "cat /link data out/a") == "inside\nshared\nfirst\n");
  CHECK(buyer.job("2")["max_rss"] > 0);
}

}  // namespace gridmarket::testing
