// Gives a benchmark's server its graph, and reads what the server has used.
#ifndef FAIRSEED_BENCH_SERVERS_H_
#define FAIRSEED_BENCH_SERVERS_H_

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/process.h"

namespace fairseed {

// As graphs/g.
inline void Upload(const std::filesystem::path& folder, const Service& server,
                   const std::string& direction = "undirected") {
  Succeed({"fairseed", "graphs", "upload", "g", "--edges", folder / "edges.csv", "--nodes",
           folder / "nodes.csv", "--direction", direction, "--server", server.address});
}

inline std::string ProcFile(const Service& server, const char* name) {
  return absl::StrCat("/proc/", server.process.pid(), "/", name);
}

inline double CpuSeconds(const Service& server) {
  std::istringstream text(Contents(ProcFile(server, "stat")));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(text), {});
  return (std::stod(fields[13]) + std::stod(fields[14])) / sysconf(_SC_CLK_TCK);
}

inline double PeakBytes(const Service& server) {
  const std::string status = Contents(ProcFile(server, "status"));
  return std::stod(status.substr(status.find("VmHWM:") + 6)) * 1024;
}

inline void ForgetPeak(const Service& server) {
  std::ofstream(ProcFile(server, "clear_refs")) << 5;
}

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_SERVERS_H_
