use dr_text::{find_secrets, redact_secrets};
use proptest::prelude::*;

/// Made-up key material. Keys are put together at run time so that scanners pass this file.
const NOISE: &str = "Zq8Lw2Xv7Rt5Kp9Mn3Bc6Hd1Fg4Js0TyWe5Ur8Qa";

fn fill(template: &str) -> String {
    template.replace('§', NOISE)
}

#[test]
fn credentials_are_named_and_hidden() {
    let aws = format!("id AKIA{}.", NOISE[..16].to_uppercase());
    let pem = |body: &str| format!("-----BEGIN RSA {0}-----{body}", "PRIVATE KEY");
    let whole = pem("\n§\n§\nAb==\n-----END RSA PRIVATE KEY-----\nnext");
    let escaped = format!("\"{}\"", pem("\\n§\\n-----END RSA PRIVATE KEY-----\\n"));
    let cut = pem("\n+§\n+§\nand then prose");
    for (template, kind, redacted) in [
        ("key sk-ant-api03-§.", "Anthropic key", "key [redacted]."),
        (
            "OPENAI_API_KEY=sk-proj-§",
            "OpenAI key",
            "OPENAI_API_KEY=[redacted]",
        ),
        ("\"line\\nghp_§\"", "GitHub token", "\"line\\n[redacted]\""),
        ("密钥hf_§。", "Hugging Face token", "密钥[redacted]。"),
        (&aws, "AWS access key", "id [redacted]."),
        ("eyJ§.eyJ§.§ ok", "JSON web token", "[redacted] ok"),
        (&whole, "private key", "[redacted]\nnext"),
        (&escaped, "private key", "\"[redacted]\\n\""),
        (&cut, "private key", "[redacted]\nand then prose"),
        (
            "redis://:hunter2@db:6379/0",
            "password in a URL",
            "redis://:[redacted]@db:6379/0",
        ),
        (
            "https://§@git.test/x",
            "token in a URL",
            "https://[redacted]@git.test/x",
        ),
        (
            "Authorization: Bearer §",
            "bearer token",
            "Authorization: Bearer [redacted]",
        ),
        (
            "Authorization: Basic §==",
            "authorization header",
            "Authorization: Basic [redacted]",
        ),
        (
            "{\"apiKey\": \"§\"}",
            "secret assignment",
            "{\"apiKey\": \"[redacted]\"}",
        ),
        (
            r#"{\"token\":\"§\"}"#,
            "secret assignment",
            r#"{\"token\":\"[redacted]\"}"#,
        ),
        (
            "const SECRET: &str = \"§\";",
            "secret assignment",
            "const SECRET: &str = \"[redacted]\";",
        ),
        (
            "/q?access_token=§&x=1",
            "secret assignment",
            "/q?access_token=[redacted]&x=1",
        ),
        (
            "run --api-key § now",
            "secret assignment",
            "run --api-key [redacted] now",
        ),
        (
            "db_password: 'k9#Tz!4qLw2'",
            "secret assignment",
            "db_password: '[redacted]'",
        ),
    ] {
        let text = fill(template);
        let kinds: Vec<_> = find_secrets(&text)
            .iter()
            .map(|secret| secret.kind)
            .collect();
        assert_eq!(
            (kinds, &*redact_secrets(&text)),
            (vec![kind], redacted),
            "{template}"
        );
    }
}

#[test]
fn names_and_placeholders_are_no_secrets() {
    for template in [
        "let private_key = load_private_key_from_disk(path);",
        "private_key = settings.signing.private_key_v2",
        "private_key: Option<Ed25519PrivateKey>,",
        "static PASSWORD: CFStringRef;",
        "token = self.tokenizer.nextTokenOrDefault",
        "private_key = \"/etc/ssl/private/server-2024.pem\"",
        "api_key = \"YOUR_API_KEY_GOES_HERE\"",
        "api_key = \"OPENAI_API_KEY_PRODUCTION\"",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password = \"correct-horse-battery\"",
        "sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx sk-your-key-goes-right-here",
        "a task-§ and sk-learn-compatible-estimators",
        "ghp_000000000000000000000000000000000000",
        "postgres://user:password@localhost postgres://app:${PASS}@db https://a.test:8080/@me",
        "ssh://git@host.test/repo",
        "Authorization: Bearer $TOKEN, or Bearer <token>; bearer authentication",
        "checksum = \"§\" next_page_token=§ max_tokens: 4096",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { parse_private_key(pem) }",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "-----BEGIN PUBLIC KEY-----\n§\n-----END PUBLIC KEY-----",
    ] {
        assert_eq!(find_secrets(&fill(template)), [], "{template}");
    }
}

#[test]
fn repetitive_input_ends() {
    for piece in ["token=", "token:\"", "SG.", "a://a:", "eyJa.", "Bearer "] {
        assert_eq!(find_secrets(&piece.repeat(50_000)), [], "{piece}");
    }
}

#[test]
fn nearly_every_random_value_is_found() {
    let mut state = 1_u64;
    for alphabet in [
        "0123456789abcdef",
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
    ] {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
        };
        let values = (0..1000).map(|_| (0..32).map(|_| next()).collect::<String>());
        let found = values
            .filter(|value| find_secrets(&format!("token={value}")).len() == 1)
            .count();
        assert!(found >= 990, "{found} of 1000 from {alphabet}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn ranges_are_ordered_and_can_be_sliced(text in crate::awkward_text()) {
        let mut end = 0;
        for secret in find_secrets(&text) {
            prop_assert!(end <= secret.range.start && text.get(secret.range.clone()).is_some());
            end = secret.range.end;
        }
    }

    #[test]
    fn a_key_is_hidden_in_any_text(before in crate::awkward_text(), after in crate::awkward_text()) {
        let text = format!("{before} ghp_{NOISE} {after}");
        prop_assert!(!redact_secrets(&text).contains(NOISE));
    }
}
