// The explorer's sweeps and comparisons. Each replies with a page, and the command that gives it.
#pragma once

#include "tools/commands/answers.hpp"
#include "tools/serve/drafts.hpp"

namespace closim::serve {

struct StudyContext {
  const DraftReader& drafts;
  bool forced;
  const CancelFlag& cancel;
  const OnProgress& on_progress;
};

// The body has a draft, `vary` as the flag takes it, and a number of `seeds`. No folder is written.
Json sweep_draft(const StudyContext& context, const Json& body);
// The body has `drafts`.
Json compare_drafts(const StudyContext& context, const Json& body);

}  // namespace closim::serve
