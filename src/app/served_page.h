#pragma once

#include "app/server.h"
#include "web/ask_routes.h"
#include "web/page.h"

namespace labport::app {

// The page of a server that has every toolset, with its own load_table and dataframe_export. These
// read a dropped file, and write a download. No assistant is offered them: they are for a browser.
// The arguments must outlive it.
class ServedPage {
 public:
  ServedPage(Server& server, const Settings& settings, const mcp::streamable_http::Settings& http);

  [[nodiscard]] web::Page& page() { return page_; }

 private:
  web::Transfers transfers_;
  runtime::Registry file_tools_;
  runtime::ToolRunner runner_;
  web::AskRoutes ask_;
  web::Page page_;
};

}  // namespace labport::app
