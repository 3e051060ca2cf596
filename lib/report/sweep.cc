#include "lib/report/sweep.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {

Sweep::Sweep(const v1::CompareMethodsRequest& request)
    : by_budget(!request.budgets().empty()),
      title(by_budget ? "Budget" : "k"),
      values(request.budgets().begin(), request.budgets().end()) {
  if (!by_budget) values.assign(request.k().begin(), request.k().end());
}

std::string Sweep::Label(size_t point) const {
  return by_budget ? Amount(values[point]) : Thousands(std::llround(values[point]));
}

std::string Sweep::Last() const {
  return (by_budget ? "a budget of " : "k = ") + Label(values.size() - 1);
}

void SetReturns(const v1::CompareMethodsRequest& request, v1::CompareMethodsResponse& reply) {
  const double unpaid = std::max(reply.reached_before(), reply.first_wave_alone().fraction());
  for (v1::CompareMethodsResponse::Curve& curve : *reply.mutable_curves()) {
    curve.clear_returns();
    for (int i = 0; i < request.budgets_size(); ++i) {
      const v1::MethodResult& point = curve.points(i);
      const v1::MethodResult& before =
          i > 0 ? curve.points(i - 1) : v1::MethodResult::default_instance();
      v1::CompareMethodsResponse::Return& own = *curve.add_returns();
      own.set_budget(request.budgets(i));
      own.set_people((point.reach().total().fraction() - unpaid) * point.reach().audience_size());
      own.set_added_people(own.people() - (i > 0 ? curve.returns(i - 1).people() : 0));
      if (i > 0 || !reply.has_reached_before()) {
        own.set_added_worst_group(point.reach().worst_group().fraction() -
                                  before.reach().worst_group().fraction());
      }
      if (own.people() > 0) own.set_cost_per_person(point.cost() / own.people());
      if (own.added_people() > 0)
        own.set_cost_per_added_person((point.cost() - before.cost()) / own.added_people());
    }
  }
}

std::string AboutReturns(const v1::CompareMethodsResponse::Curve& curve) {
  if (curve.returns().empty() || !curve.returns().rbegin()->has_cost_per_person()) return "";
  const v1::CompareMethodsResponse::Return& last = *curve.returns().rbegin();
  std::string text =
      absl::StrCat(" That budget buys about ", People(std::lround(last.people())),
                   ", seeds included, at ", Decimal(last.cost_per_person()), " each.");
  if (curve.returns_size() == 1 || !last.has_cost_per_added_person()) return text;
  return absl::StrCat(text, " Its last ",
                      Amount(last.budget() - curve.returns().rbegin()[1].budget()), " adds about ",
                      People(std::lround(last.added_people())), ", at ",
                      Decimal(last.cost_per_added_person()), " each.");
}

void AddReturns(const v1::CompareMethodsResponse& reply, Document& document) {
  for (const v1::CompareMethodsResponse::Curve& curve : reply.curves()) {
    if (curve.returns().empty()) return;
    const bool fair = curve.points(0).reach().groups_size() > 1;
    TextTable table{
        {{"Budget", "Seeds", "People", "More people", "Cost a person", "Cost of one more"}}};
    if (fair) table.rows[0].insert(table.rows[0].end(), {"Worst group, %", "Gain, points"});
    for (int i = 0; i < curve.returns_size(); ++i) {
      const v1::CompareMethodsResponse::Return& own = curve.returns(i);
      const v1::MethodResult& point = curve.points(i);
      table.rows.push_back(
          {Amount(own.budget()), Thousands(point.seeds_size()),
           Thousands(std::llround(own.people())), Thousands(std::llround(own.added_people())),
           own.has_cost_per_person() ? Decimal(own.cost_per_person()) : "",
           own.has_cost_per_added_person() ? Decimal(own.cost_per_added_person()) : ""});
      if (!fair) continue;
      table.rows.back().insert(
          table.rows.back().end(),
          {Percent(point.reach().worst_group().fraction()),
           own.has_added_worst_group() ? SignedPercent(own.added_worst_group()) : ""});
    }
    document.emplace_back(Heading{"What each further sum buys, by " + NameOf(curve.contender())});
    document.emplace_back(std::move(table));
  }
}

}  // namespace fairseed
