// The CLI's commands, apart from `serve`, which is a server like the other four.
#ifndef FAIRSEED_CLI_COMMANDS_H_
#define FAIRSEED_CLI_COMMANDS_H_

#include <memory>

#include "cli/flags.h"

namespace fairseed {

std::unique_ptr<Command> FindCommand();
std::unique_ptr<Command> EvaluateCommand();
std::unique_ptr<Command> CompareCommand();
std::unique_ptr<Command> ReviewCommand();
std::unique_ptr<Command> LearnCommand();
std::unique_ptr<Command> EmbedCommand();
std::unique_ptr<Command> ScoreCommand();
std::unique_ptr<Command> GenerateCommand();
std::unique_ptr<Command> GraphsCommand();
std::unique_ptr<Command> JobsCommand();
std::unique_ptr<Command> TokenCommand();
std::unique_ptr<Command> CompletionCommand();

}  // namespace fairseed

#endif  // FAIRSEED_CLI_COMMANDS_H_
