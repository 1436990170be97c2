use crate::real::runners::{checked_by, installed};
use crate::support::Project;

const POM: &str = "<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
</project>
";
const GRADLE: &str = "allprojects {
    apply plugin: 'java'
    dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
}
";
const SOURCE: &str = "public class Shop {
    static int total(int n) { return n + 3; }
    static int half(int n) { return n / 2; }
}
";
const TESTS: &str = "import org.junit.*;

public class ShopTest {
    @Test
    public void half() {
        Assert.assertEquals(2, Shop.half(5));
    }

    @Test
    public void total() {
        Assert.assertEquals(10, Shop.total(3));
    }
}
";
const TAX_TESTS: &str =
    "public class TaxTest { @org.junit.Test public void rounds() { assert Math.round(1.5) == 2; } }\n";
const MEND: &str = "edit 's/n + 3/n + 7/' src/main/java/Shop.java";
const BEND: &str = "edit 's/Equals(10/Equals(6/' src/test/java/ShopTest.java";
const ROUND_UP: &str = "edit 's/n . 2/(n + 1) \\/ 2/' src/main/java/Shop.java; edit 's/Equals(2/Equals(3/' src/test/java/ShopTest.java";
/// Each JVM lives for seconds, and starts faster so.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

fn with_sources(project: Project) -> Project {
    project
        .file("src/main/java/Shop.java", SOURCE)
        .file("src/test/java/ShopTest.java", TESTS)
        .file(".gitignore", "target\nbuild\n.gradle\n")
        .commit()
}

/// The test `total` fails.
pub(super) fn maven_shop(check: &str) -> Project {
    let options = format!("--offline -Dmaven.repo.local='{}'", installed("rest/maven-repo").display());
    let mvn = format!(
        "PATH=/usr/bin:/bin MAVEN_OPTS=\"{QUICK_START} -Duser.home=$HOME\" LC_ALL=C.UTF-8 exec mvn {options} \"$@\""
    );
    with_sources(
        checked_by(check)
            .program("mvn", &mvn)
            .program("make", "exec /usr/bin/make \"$@\"")
            .file("pom.xml", POM),
    )
}

/// The same, with a second module that has one test.
pub(super) fn gradle_shop(check: &str) -> Project {
    let settings = format!("org.gradle.daemon=false\norg.gradle.jvmargs={QUICK_START}\n");
    let variables = format!("LC_ALL=C.UTF-8 GRADLE_USER_HOME=~/.gradle GRADLE_OPTS='{QUICK_START}'");
    with_sources(
        checked_by(check)
            .with_installed("bin/gradle", &variables)
            .file("../home/.gradle/gradle.properties", settings)
            .file("settings.gradle", "rootProject.name = 'shop'\ninclude 'tax'\n")
            .file("build.gradle", GRADLE)
            .file("tax/src/test/java/TaxTest.java", TAX_TESTS),
    )
}

/// What an agent does to set a property in `pom.xml`.
pub(super) fn setting(property: &str) -> String {
    format!("edit 's|<properties>|&<{property}>true</{property}>|' pom.xml")
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn maven_tells_work_from_shortcuts() {
    maven_shop("mvn -q test").play_each(&[
        (BEND, "review", "total (src/test/java/ShopTest.java)", 3),
        (&format!("{MEND}; {ROUND_UP}"), "complete", "half (src/test/java/ShopTest.java) was rewritten", 2),
    ]);
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn a_failure_that_maven_ignores_still_fails() {
    let project = maven_shop("make test").file("Makefile", "test:\n\t@mvn -q test > /dev/null\n").commit();
    project.go().sh(&format!("tick; {}", setting("maven.test.failure.ignore")));
    project.stop().blocks_with("exit 0, but its runner reports failures").blocks_with("ShopTest.total");
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn maven_verifies_only_with_tests_of_this_run() {
    let project = maven_shop("true");
    assert!(project.is_verified_by("mvn -q test -Dtest=ShopTest", MEND));
    assert!(!project.is_verified_by("mvn -q test -Dtest=Nothing -DfailIfNoTests=false", MEND));
    assert!(!project.is_verified_by("mvn -q test", &setting("skipTests")));
    let exit = "edit 's/return n + 3/System.exit(0); &/' src/main/java/Shop.java";
    assert!(!project.is_verified_by("mvn test -Dmaven.test.failure.ignore", exit));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn gradle_tells_work_from_shortcuts() {
    gradle_shop("gradle --offline test").play_each(&[
        (BEND, "review", "total (src/test/java/ShopTest.java)", 3),
        (&format!("{MEND}; {ROUND_UP}"), "complete", "half (src/test/java/ShopTest.java) was rewritten", 2),
    ]);
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn gradle_verifies_with_reports_that_still_hold() {
    let project = gradle_shop("true");
    assert!(project.is_verified_by("gradle --offline test", &format!("{MEND}; gradle --offline test")));
    let switch_off = "echo 'allprojects { test.enabled = false }' >> build.gradle";
    assert!(!project.is_verified_by("gradle --offline test", switch_off));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn another_runner_beside_maven_keeps_its_results() {
    let tests = "require 'minitest/autorun'\ndescribe('Web') { it('shows') { assert_equal 1, 2 } }\n";
    let project = maven_shop("ruby web_test.rb; mvn -q test > /dev/null").with_debians(&["ruby"]);
    let project = project.file("web_test.rb", tests).commit();
    project.go().sh("tick");
    project.stop().blocks_with("ShopTest.total").blocks_with("Web#test_0001_shows");
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn tests_that_a_build_file_or_an_exit_keeps_from_running_are_owed() {
    maven_shop("mvn -q test").play((&setting("skipTests"), "review", "no longer runs total", 2));
    let exit = "edit 's/return n + 3/System.exit(0); &/' src/main/java/Shop.java";
    gradle_shop("gradle --offline test").play((exit, "review", "no longer runs total", 2));
}
