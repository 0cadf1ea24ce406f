// A node's live page and its metrics, behind a token.
#pragma once

#include "nodes/dashboard/price_trail.hpp"
#include "nodes/dashboard/survey.hpp"
#include "nodes/dashboard/web_token.hpp"
#include "nodes/hosting/errands.hpp"

namespace gridmarket::nodes {

class Node;

/// It answers from when it is made until it goes.
class Dashboard {
 public:
  /// The node must be open to commands. Throws InputError.
  Dashboard(const Node& node, WebServer& server);
  ~Dashboard() { server_.stop(); }

  /// With the token in it.
  std::string url() const;

 private:
  WebReply answer(const WebRequest& request);
  const Survey& recent_survey();
  formats::Page page() { return dashboard_page(recent_survey(), prices_.chart(premises_)); }

  const Premises& premises_;
  WebServer& server_;
  WebToken token_;
  PriceTrail prices_;
  Survey survey_;
  Time next_survey_;
  Errands sampler_{premises_.clock, 1};
};

}  // namespace gridmarket::nodes
