//! One HTTP request: its guards, and then a page or a WebSocket.

use std::io::{Read, Write};
use std::net::TcpStream;

use httparse::{Request, Status};
use percent_encoding::percent_decode_str;
use tungstenite::http::StatusCode;

use crate::connections::Connection;
use crate::pages::{self, Page};
use crate::stream::SocketReader;
use crate::{Guard, Server, websocket};

const HEADER_LIMIT: usize = 124;

pub(super) struct Response {
    status: StatusCode,
    /// Whole lines.
    headers: String,
    body: String,
}

impl Response {
    pub fn text(status: StatusCode, text: &str) -> Response {
        Response { status, headers: "Content-Type: text/plain; charset=utf-8\r\n".into(), body: format!("{text}\n") }
    }

    fn page(status: StatusCode, page: &Page, guard: &Guard) -> Response {
        let (body, policy) = page.render();
        let policy = format!("{policy}; frame-ancestors {}", guard.frame_ancestors());
        let headers = format!("Content-Type: text/html; charset=utf-8\r\nContent-Security-Policy: {policy}\r\n");
        Response { status, headers, body }
    }

    fn with(mut self, header: &str) -> Response {
        self.headers += &format!("{header}\r\n");
        self
    }

    /// The connection ends with it, so a failure needs no handling.
    pub fn write(self, mut socket: &TcpStream, has_body: bool) {
        // The address may hold the token.
        const ALWAYS: &str = "Connection: close\r\nCache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n\
                              X-Content-Type-Options: nosniff\r\n";
        let Response { status, headers, body } = self;
        let head = format!("HTTP/1.1 {status}\r\n{ALWAYS}{headers}Content-Length: {}\r\n\r\n", body.len());
        socket.write_all((head + if has_body { &body } else { "" }).as_bytes()).ok();
    }
}

pub(super) fn serve(server: &Server, connection: &Connection, mut input: SocketReader, socket: &TcpStream) {
    input.set_on_probation(true);
    let head = read_head(&mut input);
    let mut headers = [httparse::EMPTY_HEADER; HEADER_LIMIT];
    let mut request = Request::new(&mut headers);
    if !matches!(request.parse(&head), Ok(Status::Complete(_))) {
        return Response::text(StatusCode::BAD_REQUEST, "This is no whole HTTP/1.1 request.").write(socket, true);
    }
    let is_upgrade = values(&request, "upgrade").any(|protocol| protocol.eq_ignore_ascii_case("websocket"));
    let response = match refusal(&server.guard, &request, socket, is_upgrade) {
        Some(refusal) => refusal,
        None if is_upgrade => {
            input.unread(&head);
            return websocket::serve(server, connection, input, socket);
        }
        None => answer(&server.guard, &request),
    };
    response.write(socket, request.method != Some("HEAD"));
}

/// Up to the first empty line and perhaps a little more, or whatever came within the limits of probation.
fn read_head(input: &mut SocketReader) -> Vec<u8> {
    let (mut head, mut buffer) = (Vec::new(), [0; 2048]);
    while let Ok(count @ 1..) = input.read(&mut buffer) {
        let unsearched = head.len().saturating_sub(2);
        head.extend(&buffer[..count]);
        let has = |end: &[u8]| head[unsearched..].windows(end.len()).any(|bytes| bytes == end);
        if has(b"\n\r\n") || has(b"\n\n") {
            break;
        }
    }
    head
}

/// One that is no UTF-8 comes as empty, which no guard accepts.
fn values<'a>(request: &'a Request, name: &'a str) -> impl Iterator<Item = &'a str> {
    let headers = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
    headers.map(|header| str::from_utf8(header.value).unwrap_or_default())
}

fn refusal(guard: &Guard, request: &Request, socket: &TcpStream, is_upgrade: bool) -> Option<Response> {
    let what = if is_upgrade { "a WebSocket" } else { "a request" };
    if let Some(host) = values(request, "host").find(|host| !guard.accepts_host(host)) {
        log::warn!("refused {what} for the host `{host:.200}`, which no --allow-origin names");
        let reason = "This Host is not local, and no --allow-origin names it.";
        return Some(Response::text(StatusCode::FORBIDDEN, reason));
    }
    let addresses = [socket.peer_addr(), socket.local_addr()].into_iter().flatten().map(|it| it.to_string());
    let ends: Vec<String> = addresses.chain(values(request, "host").map(Into::into)).collect();
    let origin = values(request, "origin").find(|origin| !guard.accepts_origin(origin, &ends))?;
    log::warn!("refused {what} from the origin `{origin:.200}`, which no --allow-origin names");
    Some(Response::text(StatusCode::FORBIDDEN, "This Origin is not local, and no --allow-origin names it."))
}

fn answer(guard: &Guard, request: &Request) -> Response {
    if !matches!(request.method, Some("GET" | "HEAD")) {
        let reason = "This port takes PML over TCP or WebSocket, and not in an HTTP request.";
        return Response::text(StatusCode::METHOD_NOT_ALLOWED, reason).with("Allow: GET, HEAD");
    }
    let target = request.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let token = query.split('&').find_map(|pair| pair.strip_prefix("token=")).map(|token| token.replace('+', " "));
    if !guard.accepts_token(token.as_deref().map(|token| percent_decode_str(token).decode_utf8_lossy()).as_deref()) {
        if token.is_some() {
            log::warn!("refused a request with the wrong token");
        }
        return Response::page(StatusCode::UNAUTHORIZED, &pages::TOKEN, guard).with("WWW-Authenticate: Token");
    }
    match Page::at(path) {
        Some(page) => Response::page(StatusCode::OK, &page, guard),
        None => Response::text(StatusCode::NOT_FOUND, "There is no such page. The player has /, /bare and /wizard."),
    }
}
