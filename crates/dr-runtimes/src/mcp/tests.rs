use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::*;
use serde_json::{Value, json};

#[derive(Debug)]
pub(crate) struct Echo;

#[dr_agent::async_trait]
impl Tool for Echo {
    fn name(&self) -> &str {
        "echo"
    }

    fn description(&self) -> &str {
        "Repeats a text."
    }

    fn parameters(&self) -> Value {
        json!({"type": "object"})
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        Ok(arguments["text"].as_str().ok_or("no text")?.into())
    }
}

async fn status(server: &Server, method: &str, headers: &str) -> String {
    let address = server.url.split('/').nth(2).unwrap();
    let body = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let request = format!(
        "{method} /mcp HTTP/1.1\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).await.unwrap();
    String::from_utf8_lossy(&start[9..]).into_owned()
}

#[tokio::test]
async fn only_the_holder_of_this_servers_token_is_served() {
    let start = async || {
        Server::start(vec![Arc::new(Echo)], Responses::Whole)
            .await
            .unwrap()
            .unwrap()
    };
    let (server, other) = (start().await, start().await);
    let bearer = |server: &Server| format!("authorization: Bearer {}\r\n", server.token);
    let from_a_page = bearer(&server) + "origin: http://127.0.0.1\r\n";
    assert_eq!(status(&server, "POST", &bearer(&server)).await, "200");
    assert_eq!(status(&server, "GET", &bearer(&server)).await, "405");
    for (version, expected) in [("2025-06-18", "200"), ("2025-03-26", "400"), ("x", "400")] {
        let headers = format!("{}mcp-protocol-version: {version}\r\n", bearer(&server));
        assert_eq!(status(&server, "POST", &headers).await, expected);
    }
    for headers in [String::new(), bearer(&other), from_a_page] {
        assert_eq!(status(&server, "POST", &headers).await, "403");
    }
}
