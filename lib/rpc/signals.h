// SIGINT, SIGTERM and SIGHUP as a stop token.
#ifndef FAIRSEED_LIB_RPC_SIGNALS_H_
#define FAIRSEED_LIB_RPC_SIGNALS_H_

#include <stop_token>

namespace fairseed {

// Stops at the first of these signals; from three seconds later, another ends the process at once.
// From the first call on, writing to a closed pipe is an error and no signal.
std::stop_token StopOnSignal();

void WaitForStop(const std::stop_token& stop);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_SIGNALS_H_
