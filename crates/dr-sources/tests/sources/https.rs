//! Trust comes from the environment, which only a new process can be given safely. So the test
//! serves, and runs itself again as the client.

use std::process::Command;
use std::sync::Arc;

use dr_agent::{Source, Sources};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;

use crate::project::{Project, assert_unavailable, text};
use crate::site::{Reply, Site, answer};

const ADDRESSES: &str = "DR_TEST_ADDRESSES";

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// The address of a new site, whose certificate is for `name`.
async fn serve(name: &str, issuer: &CertifiedIssuer<'_, KeyPair>) -> String {
    let key = KeyPair::generate().unwrap();
    let params = CertificateParams::new([name.to_owned()]).unwrap();
    let certificate = params.signed_by(&key, issuer).unwrap();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    let config = ServerConfig::builder_with_provider(Arc::new(default_provider()));
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = config.with_single_cert(vec![certificate.into()], key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("https://{}", listener.local_addr().unwrap());
    let script = Arc::new(|path: &str| match path {
        "/robots.txt" => Reply::of("text/plain", "User-agent: *\nDisallow: /closed"),
        "/" => Reply::html("<p>Opened in 1932."),
        _ => Reply::status(404),
    });
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            if let Ok(stream) = acceptor.accept(stream).await {
                tokio::spawn(answer(stream, script.clone(), Arc::default()));
            }
        }
    });
    address
}

async fn be_the_client(addresses: &str) {
    let addresses = Vec::from_iter(addresses.split(' '));
    let [good, plain, misnamed, unknown] = addresses[..].try_into().unwrap();
    let project = Project::new();
    let sources = project.online();
    assert_eq!(sources.read(good).await, text("Opened in 1932."));
    assert_eq!(sources.read(plain).await, text("Opened in 1932."));
    assert_eq!(sources.read(&format!("{good}/gone")).await, Source::Missing);
    assert_unavailable(sources.read(&format!("{good}/closed")).await, "forbids");
    assert_unavailable(sources.read(misnamed).await, "not valid for name");
    assert_unavailable(sources.read(unknown).await, "UnknownIssuer");
}

#[tokio::test]
async fn only_a_trusted_certificate_for_the_host_is_accepted() {
    if let Ok(addresses) = std::env::var(ADDRESSES) {
        return be_the_client(&addresses).await;
    }
    let (trusted, stranger) = (authority("trusted"), authority("stranger"));
    let good = serve("127.0.0.1", &trusted).await;
    let target = good.clone();
    let plain = Site::new(move |_| Reply::redirect(&target)).await.url("/");
    let misnamed = serve("other.test", &trusted).await;
    let unknown = serve("127.0.0.1", &stranger).await;
    let folder = Project::new();
    folder.write("ca.pem", trusted.pem());

    let mut client = Command::new(std::env::current_exe().unwrap());
    client
        .arg("https::only_a_trusted")
        .env_clear()
        .env("SSL_CERT_FILE", folder.path("ca.pem"))
        .env(ADDRESSES, [good, plain, misnamed, unknown].join(" "));
    let output = tokio::task::spawn_blocking(move || client.output()).await;
    let said = String::from_utf8(output.unwrap().unwrap().stdout).unwrap();
    assert!(said.contains("ok. 1 passed"), "{said}");
}
