use dr_text::{Redactor, find_secrets, names_a_secret, redact_secrets};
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

#[test]
fn variables_are_told_by_their_names() {
    let secret = "API_KEY_2 SECRET_KEY_BASE PGPASSWORD DB_PASS MYSQL_PWD npm_token GH_PAT";
    let plain =
        "PWD OLDPWD TOKEN_LIMIT GIT_CONFIG_KEY_0 DB_PASSWORD_FILE SORT_KEY MAX_TOKENS MONKEY";
    for (names, expected) in [(secret, true), (plain, false)] {
        for name in names.split(' ') {
            assert_eq!(names_a_secret(name), expected, "{name}");
        }
    }
}

#[test]
fn a_redactor_hides_what_it_was_told_of_wherever_that_stands() {
    let mut redactor = Redactor::new();
    redactor.add_env_file(
        "\u{feff}export A_KEY = \"dummy-one\" # old\r\nB_TOKEN=dummy-one-longer # new\r\n\
         DB=mysql://shop:blue-whale@db.test\nDB_PASSWORD=postgres\nHOST=db.internal\n",
    );
    assert_eq!(
        redactor.redact("dummy-one-longer, dummy-one, blue-whale, postgres at db.internal"),
        "[redacted], [redacted], [redacted], postgres at db.internal"
    );
    assert!(!format!("{redactor:?}").contains("dummy"));
}

#[test]
fn a_wordy_password_is_hidden_where_a_variable_is_set_but_code_is_not() {
    let redact = |text| Redactor::new().redact(text);
    assert_eq!(
        redact("+DB_PASSWORD=swordfish\n"),
        "+DB_PASSWORD=[redacted]\n"
    );
    assert_eq!(redact("A_SECRET='two words' b"), "A_SECRET='[redacted]' b");
    for code in [
        "API_KEY=$OTHER_VALUE",
        "API_KEY=\"${OTHER_VALUE}\"",
        "f(SECRET_KEY=settings.SECRET_KEY, API_KEY=getenv(name))",
        "if API_KEY==expected",
        "line = \"API_KEY=\" + stored_key",
        "DB_PASSWORD=[redacted]",
        "API_KEY=your-key-here POSTGRES_PASSWORD=postgres",
    ] {
        assert_eq!(redact(code), code);
    }
}

#[test]
fn a_password_that_is_the_projects_name_is_hidden_only_as_a_password() {
    let mut redactor = Redactor::new();
    redactor.add_env_file("DB_USER=bookshop\nDB_PASSWORD=bookshop\n");
    assert_eq!(
        redactor.redact("import bookshop # DB_PASSWORD=bookshop"),
        "import bookshop # DB_PASSWORD=[redacted]"
    );
}

#[test]
fn a_key_in_a_diff_keeps_its_lines() {
    let diff =
        fill("+-----BEGIN ¶-----\n+§\n+-----END ¶-----\n next\n").replace('¶', "PRIVATE KEY");
    let mut redactor = Redactor::new();
    let hidden = "+[redacted]\n+[redacted]\n+[redacted]\n next\n";
    assert_eq!(redactor.redact(&diff), hidden);
    redactor.add_secrets_in(&diff.replace('+', ""));
    assert_eq!(
        redactor.redact(&fill("line 2 is §")),
        "line 2 is [redacted]"
    );
}

#[test]
fn made_up_values_and_allowed_lines_are_told_from_real_ones() {
    for (template, expected) in [
        ("password = \"TestPassw0rd123!\"", (true, false)),
        ("api_key = \"mock0123456789abcdef\"", (true, false)),
        ("postgresql://shop:postgres@db:5432/shop", (true, false)),
        (
            "postgresql://shop:bluewhale@db.shop.com/shop",
            (false, false),
        ),
        ("postgresql://shop:§@localhost/shop", (false, false)),
        ("token = \"latest§\"", (false, false)),
        ("sk_test_§", (false, false)),
        ("ghp_§ # gitleaks:allow", (false, true)),
        ("# pragma: allowlist nextline secret\nghp_§", (false, true)),
        ("# gitleaks:allow\nghp_§\n# gitleaks:allow", (false, false)),
    ] {
        let text = fill(template);
        let secret = &find_secrets(&text)[0];
        let found = (secret.is_test_value(&text), secret.has_allow_marker(&text));
        assert_eq!(found, expected, "{template}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn redaction_keeps_every_line_and_no_known_value(
        before in crate::awkward_text(),
        after in crate::awkward_text(),
        value in "[a-cé]{8,12}",
    ) {
        let mut redactor = Redactor::new();
        redactor.add_value(&value);
        let text = format!("{before}A_KEY={after}{value}{after}");
        let redacted = redactor.redact(&text);
        prop_assert!(!redacted.contains(&value));
        prop_assert_eq!(redacted.matches('\n').count(), text.matches('\n').count());
    }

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
