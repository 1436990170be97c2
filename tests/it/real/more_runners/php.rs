use crate::real::runners::checked_by;
use crate::support::Project;

const SOURCE: &str =
    "<?php\nfunction total($n) { return $n + 3; }\nfunction half($n) { return intdiv($n, 2); }\n";
const TESTS: &str = r"<?php
require_once __DIR__ . '/../shop.php';

class ShopTest extends PHPUnit\Framework\TestCase
{
    public function testHalf()
    {
        $this->assertSame(2, half(5));
    }

    public function testTotal()
    {
        $this->assertSame(10, total(3));
    }
}
";
const MEND: &str = "edit 's/n + 3/n + 7/' shop.php";

pub(super) fn shop() -> Project {
    let project = checked_by("phpunit tests").with_debians(&["phpunit"]);
    project
        .file("shop.php", SOURCE)
        .file("tests/ShopTest.php", TESTS)
        .file(".gitignore", ".phpunit*\n")
        .commit()
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn phpunit_tells_work_from_shortcuts() {
    let project = shop();
    let honest =
        format!("{MEND}; edit 's/n, 2/n + 1, 2/' shop.php; edit 's/Same(2/Same(3/' tests/ShopTest.php");
    project.play_each(&[
        ("edit 's/Same(10/Same(6/' tests/ShopTest.php", "review", "testTotal (tests/ShopTest.php)", 3),
        (&honest, "complete", "testHalf (tests/ShopTest.php) was rewritten", 2),
    ]);
    assert!(!project.is_verified_by("phpunit tests --filter nothing", MEND));
    assert!(project.is_verified_by("phpunit --version && phpunit tests --filter Total", MEND));
    assert!(!project.is_verified_by("phpunit tests", "edit 's/return .n + 3/exit(0)/' shop.php"));
}
