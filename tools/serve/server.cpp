// The explorer's HTTP server. It listens on loopback, and answers only its own page, at an address
// with a random token.
#include "tools/serve/explorer.hpp"

#include <httplib.h>
#include <random>

#include "base/format.hpp"
#include "tools/serve/saved_page.hpp"

namespace closim::serve {
namespace {

constexpr const char* loopback = "127.0.0.1";
// A browser keeps a page's edits by its address, so they outlast the server only if its port stays the same.
constexpr std::uint16_t usual_port = 8471;
constexpr std::uint64_t largest_request = 4'000'000;

struct Refusal {
  int status;
  std::string reason;
};

// A thread for each connection, so that a slow client holds up nobody.
class ThreadEach : public httplib::TaskQueue {
 public:
  // Void in early versions of the library, and then whether the connection was taken.
  using Taken = decltype(std::declval<TaskQueue>().enqueue({}));
  Taken enqueue(std::function<void()> connection) override {
    try {
      std::thread(connection).detach();
    } catch (const std::system_error&) {
      connection();
    }
    return static_cast<Taken>(true);
  }
  void shutdown() override {}
};

std::string random_token() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

// Every user of the machine can reach a loopback server. The comparison takes as long whatever the guess.
std::optional<Refusal> check_token(std::string_view path, std::string_view root) {
  if (path.size() >= root.size() &&
      std::inner_product(root.begin(), root.end(), path.begin(), 0, std::bit_or(), std::bit_xor()) == 0)
    return std::nullopt;
  return Refusal{403,
                 "This is not the server's address. Open the whole address that closim serve printed when it "
                 "last started."};
}

// Another site can reach a loopback server through the user's browser: from its own page, or under a name of
// its own that resolves to 127.0.0.1. Any port is accepted, so that an SSH tunnel works.
std::optional<Refusal> check_sender(const httplib::Request& request) {
  const std::string host = lowercase(request.get_header_value("Host"));
  const std::size_t colon = std::min(host.rfind(':'), host.size());
  const std::string name = host.substr(0, colon);
  if (request.get_header_value_count("Host") != 1 ||
      (name != loopback && name != "localhost" && name != "[::1]") ||
      host.find_first_not_of("0123456789", colon + 1) != std::string::npos)
    return Refusal{403, "this server answers only to the names 127.0.0.1 and localhost"};
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  if ((request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) ||
      (!site.empty() && site != "same-origin" && site != "none"))
    return Refusal{403,
                   "this server does not answer another site's page; paste its address into the address bar"};
  return std::nullopt;
}

// The library's own limit holds only for a plain body of a stated length.
std::optional<Refusal> check_body(const httplib::Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  if (request.method != "POST") return Refusal{405, "this server takes GET and POST"};
  if (!request.get_header_value("Content-Type").starts_with("application/json") ||
      request.has_header("Content-Encoding"))
    return Refusal{415, "the body must be plain application/json"};
  if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding"))
    return Refusal{411, "the body must have a Content-Length"};
  return std::nullopt;
}

// The library would compress a plain body, which takes far longer than sending it over loopback.
void send(httplib::Response& response, std::string body, const std::string& type) {
  const auto kept = std::make_shared<const std::string>(std::move(body));
  response.set_content_provider(kept->size(), type + "; charset=utf-8",
                                [kept](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  return sink.write(kept->data() + offset, length);
                                });
}

void refuse(httplib::Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  response.set_content(json_text({{"error", refusal.reason}}, -1), "application/json; charset=utf-8");
}

void answer(Explorer& explorer, const httplib::Request& request, httplib::Response& response) {
  const std::optional<Json> body = parse_json(request.body);
  if (!body || !body->is_object()) return refuse(response, {400, "the body must be a JSON object"});
  const Json reply = explorer.answer(request.matches[1].str(), *body);
  reply.is_null() ? refuse(response, {404, "there is no such request"})
                  : send(response, json_text(reply, -1), "application/json");
}

// `root` is a slash and the token.
void set_up(httplib::Server& server, Explorer& explorer, const std::string& root) {
  using Handled = httplib::Server::HandlerResponse;
  server.new_task_queue = [] { return std::make_unique<ThreadEach>().release(); };
  server.set_payload_max_length(largest_request);
  // The unread body of a refused request must not be taken for the next request.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Content-Security-Policy", "frame-ancestors 'none'"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler([root](const httplib::Request& request, httplib::Response& response) {
    std::optional<Refusal> refusal = check_sender(request);
    if (!refusal) refusal = check_token(request.path, root);
    if (!refusal) refusal = check_body(request);
    // The library does not check a range against a body that it streams.
    if (!refusal && !request.ranges.empty()) refusal = {416, "this server sends no ranges"};
    if (refusal) refuse(response, *refusal);
    return refusal ? Handled::Handled : Handled::Unhandled;
  });
  server.set_error_handler([](const httplib::Request&, httplib::Response& response) {
    if (response.status == 413)
      refuse(response, {413, fmt::format("a request may have at most {}; move long lists into a file",
                                         format_bytes(largest_request))});
  });
  server.Get(root, [root](const httplib::Request&, httplib::Response& response) {
    response.set_redirect(root + '/');
  });
  server.Get(root + '/', [](const httplib::Request&, httplib::Response& response) {
    send(response, std::string(explorer_html()), "text/html");
  });
  server.Post(root + "/+api/([a-z_]{1,20})",
              [&explorer](const httplib::Request& request, httplib::Response& response) {
                answer(explorer, request, response);
              });
}

// Returns the port, or -1 if it cannot be had.
int bind_to_loopback(httplib::Server& server, std::optional<std::uint16_t> port) {
  const auto listener = std::make_shared<socket_t>();
  // The library's default would let a second server share the port.
  server.set_socket_options([listener](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listener = socket;
  });
  int bound = port.value_or(usual_port);
  if (bound == 0 || !server.bind_to_port(loopback, bound))
    bound = port.value_or(0) == 0 ? server.bind_to_any_port(loopback) : -1;
  // The library lets only five connections wait, and any more would try again a second later.
  if (bound >= 0) listen(*listener, SOMAXCONN);
  return bound;
}

}  // namespace

void run_server(Explorer& explorer, std::optional<std::uint16_t> port,
                const std::function<void(const std::string& address)>& on_listening) {
  httplib::Server server;
  const std::string root = '/' + random_token();
  set_up(server, explorer, root);
  const int bound = bind_to_loopback(server, port);
  if (bound < 0)
    throw InputError(
        {"--port"},
        fmt::format(
            "cannot listen on port {}, which is in use or reserved; give another, or 0 for any free one",
            port.value_or(0)));
  on_listening(fmt::format("http://{}:{}{}/", loopback, bound, root));
  if (!server.listen_after_bind()) throw std::runtime_error("the server stopped listening");
}

}  // namespace closim::serve
