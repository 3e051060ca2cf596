// Sends files to a call that takes a header and then their pieces.
#ifndef FAIRSEED_CLI_UPLOAD_H_
#define FAIRSEED_CLI_UPLOAD_H_

#include <memory>
#include <string>
#include <vector>

#include "cli/connection.h"
#include "cli/progress_display.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/limits.h"
#include "lib/storage/location.h"

namespace fairseed {

template <typename Request>
struct UploadedFile {
  std::string path;
  v1::UploadGraphRequest::Piece* (Request::*piece)();  // The field that takes it.
};

// `message` has the header. `may_be_stored` is set once the server has been sent everything.
template <typename Request, typename Reply>
absl::StatusOr<Reply> UploadFiles(
    const Connection& connection,
    std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*upload)(grpc::ClientContext*, Reply*),
    Request message, const std::vector<UploadedFile<Request>>& files, bool& may_be_stored) {
  ClientCall call = connection.Begin();
  Reply reply;
  ProgressDisplay display;
  const auto writer = (connection.stub().*upload)(call.context(), &reply);
  bool open = writer->Write(message);

  const auto send = [&](const std::string& path, v1::UploadGraphRequest::Piece* piece) {
    FS_ASSIGN_OR_RETURN(const Entry file, Inspect(path));
    const size_t size = file.kind == Entry::Kind::kFile ? file.bytes : 0;
    if (size > kMaxImportBytes) {
      return InvalidArgument(Printable(path), " is larger than the limit of ",
                             kMaxImportBytes >> 30, " GiB");
    }
    piece->clear_data();
    piece->set_file(Printable(path));
    open = open && writer->Write(message);  // So that an empty file arrives too.
    int64_t sent = 0;
    return ReadInPieces(
        path,
        [&](std::string_view data) {
          display.Show("reading " + piece->file(), sent += std::ssize(data), size);
          piece->set_data(data);
          return open = open && writer->Write(message);
        },
        connection.stop());
  };
  absl::Status status;
  for (const auto& [path, piece] : files) {
    if (status.ok()) status = send(path, (message.*piece)());
  }
  if (status.ok()) {
    may_be_stored = open;
    display.Show("importing", 0, 0);
    writer->WritesDone();
  } else {
    call.context()->TryCancel();
  }
  status.Update(FromGrpc(writer->Finish(), Connection::kPeer));
  FS_RETURN_IF_ERROR(connection.stop().stop_requested() ? absl::CancelledError("interrupted")
                                                        : status);
  return reply;
}

}  // namespace fairseed

#endif  // FAIRSEED_CLI_UPLOAD_H_
