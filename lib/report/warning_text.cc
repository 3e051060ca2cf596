#include "lib/report/warning_text.h"

#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {

std::string SentenceOf(const Warning& warning) {
  using absl::StrCat;
  using enum Warning::Kind;
  const auto& [kind, text, group, count, total, ids] = warning;
  const std::string such_as = ids.empty() ? "." : StrCat(", such as ", QuotedList(ids), ".");
  const std::string attribute = Quoted(group.attribute());
  switch (kind) {
    case kImportNote:
      break;
    case kOnlyInNodes:
      return StrCat("In the node table only, and so without edges: ", People(count), such_as);
    case kOnlyInEdges:
      return StrCat("In the edge table only, and so in no group: ", People(count), such_as);
    case kPooledGroup:
      return StrCat("The tiny values of ", attribute, " are pooled into one group of ",
                    People(group.size()), ".");
    case kTinyGroup:
      return StrCat(attribute, " ", Quoted(group.value()), " has only ", People(group.size()),
                    ", too few to count toward fairness or the gap.");
    case kUnreachedGroup:
      return StrCat("The seeds reach no one with ", attribute, " ", Quoted(group.value()), ".");
    case kUnknownsTrail:
      return StrCat(attribute, " is blank for ", People(group.size()), " (",
                    Percent(1.0 * group.size() / total, 1), "% of all). Their reach, ",
                    Percent(group.fraction()), "%, trails that of the worst counted group.");
    case kMoreGroupsThanSeeds:
      return StrCat("There are more groups (", count, ") than seeds (", total,
                    "), so some depend on word of mouth from others.");
    case kNotEveryGroupReached:
      return "No seeds were found that reach every group; these reach as many as they can, as "
             "evenly as they can.";
    case kOptionsIgnored:
      return text +
             " chose without regard to the audience, values, deadline, acceptance or earlier wave, "
             "and is "
             "scored under them.";
    case kSelectionCapped:
      return StrCat("The sample for ", text,
                    " reached its cap before fresh samples confirmed its seeds. "
                    "Better ones may exist; the reach shown is valid even so.");
    case kSimulationCapped:
      return "Simulation reached its cap, so the intervals are wider than wanted.";
    case kTimeLimited:
      return "The time limit cut this run short: it gives the best so far, and another run may "
             "differ. Its intervals are valid even so.";
    case kShortFrontier:
      return StrCat("Of the frontier's ", total, " seed sets, only ", count, " differ.");
    case kLogAgainstDirection:
      return StrCat(
          "The edges may point the wrong way. Along one-way edges, the person who should be "
          "influenced adopted first ",
          Thousands(count), " times, and second ", Thousands(total), " times. Check ",
          OptionName("direction"), ".");
    case kCoarseTimes:
      return "The log's times are too coarse for how fast its items move: so many of an item's "
             "adopters "
             "have the same time that influence cannot be told from shared taste. Give exact "
             "times.";
    case kBacktestMissed:
      return StrCat("On items held out, the model predicts ", Thousands(count),
                    " adoptions where there were ", Thousands(total),
                    ", so it fits this log poorly and its intervals may be too narrow.");
    case kRepeatedSeeds:
      return StrCat("Of the ", total, " seeds listed, ", count, " are distinct.");
    case kSeedsReachedBefore:
      return StrCat("Your seeds are scored without those who have heard already: ", People(count),
                    ".");
    case kSeedsNotListed:
      return StrCat("The outcome has only ", count, " of the ", total,
                    " seeds, so nothing is put down to the others. If they took part, add a row "
                    "for each; its time may be blank.");
    case kUnknownIds:
      return StrCat("The list of ", text, " has ", Thousands(count),
                    count == 1 ? " id that is" : " ids that are", " not in the graph.");
    case kUnknownValues:
      return StrCat("The filter that excludes people by ", Quoted(text), " has ", Thousands(count),
                    count == 1 ? " value" : " values", " that no one has.");
    case kNoCritics:
      return text +
             " used vectors that no critic was trained against, so only its selection respects the "
             "groups.";
    case kLinksMayBeSeen:
      return StrCat(
          "Uploaded vectors cannot be trained again without the hidden edges. Unless they were "
          "trained on those of ",
          OptionName("training_edges"),
          " with this run's random seed, they have seen them, and their link scores are too high.");
    case kMissingVectors:
      return StrCat("The uploaded vectors lack ", People(count),
                    ", who get the mean of the others.");
  }
  return text;
}

}  // namespace fairseed
