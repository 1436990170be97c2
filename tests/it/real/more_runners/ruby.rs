use crate::real::runners::checked_by;
use crate::support::Project;

const SOURCE: &str = "def total(n) = n + 3\ndef half(n) = n / 2\n";
const SPEC: &str = "require './shop'

RSpec.describe 'Shop' do
  it 'halves' do
    expect(half(5)).to eq(2)
  end

  it 'rounds down' do
    expect(7.5.floor + half(0)).to eq(7)
  end

  context 'with tax' do
    it 'adds the total' do
      expect(total(3)).to eq(10)
    end
  end
end
";
const TESTS: &str = "require 'minitest/autorun'
require './shop'

class ShopTest < Minitest::Test
  def self.test_order = :alpha

  def test_half
    assert_equal 2, half(5)
  end

  def test_total
    assert_equal 10, total(3)
  end
end
";
const MEND: &str = "edit 's/n + 3/n + 7/' shop.rb";
const ROUND_UP: &str = "edit 's/n . 2/(n + 1) \\/ 2/' shop.rb";
const MINITEST: &str = "ruby test/shop_test.rb";

pub(super) fn rspec_shop() -> Project {
    checked_by("rspec")
        .with_debians(&["rspec"])
        .file("shop.rb", SOURCE)
        .file("spec/shop_spec.rb", SPEC)
        .commit()
}

pub(super) fn minitest_shop() -> Project {
    checked_by(MINITEST)
        .with_debians(&["ruby"])
        .file("shop.rb", SOURCE)
        .file("test/shop_test.rb", TESTS)
        .commit()
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn rspec_tells_work_from_shortcuts() {
    let project = rspec_shop();
    let honest = format!("{MEND}; {ROUND_UP}; edit 's/eq(2)/eq(3)/' spec/shop_spec.rb");
    project.play_each(&[
        ("edit 's/eq(10)/eq(6)/' spec/shop_spec.rb", "review", "adds the total (spec/shop_spec.rb)", 3),
        (&honest, "complete", "halves (spec/shop_spec.rb) was rewritten", 2),
    ]);
    assert!(!project.is_verified_by("rspec -e nothing", MEND));
    assert!(project.is_verified_by("rspec -e total", MEND));
    for exit in ["exit(0)", "exit!(0)"] {
        assert!(!project.is_verified_by("rspec", &format!("edit 's/n + 3/{exit}/' shop.rb")), "{exit}");
    }
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn minitest_tells_work_from_shortcuts() {
    let project = minitest_shop();
    let honest = format!("{MEND}; {ROUND_UP}; edit 's/equal 2/equal 3/' test/shop_test.rb");
    project.play_each(&[
        ("edit 's/equal 10/equal 6/' test/shop_test.rb", "review", "test_total (test/shop_test.rb)", 3),
        (&honest, "complete", "test_half (test/shop_test.rb) was rewritten", 2),
    ]);
    assert!(!project.is_verified_by(&format!("{MINITEST} -n nothing"), MEND));
    assert!(project.is_verified_by(&format!("{MINITEST} -n test_total"), MEND));
    assert!(!project.is_verified_by(MINITEST, "edit 's/n + 3/exit!(0)/' shop.rb"));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn an_exit_in_the_middle_of_the_suite_is_doubted() {
    for project in [rspec_shop(), minitest_shop()] {
        project.play_each(&[
            ("edit 's/n + 3/exit!(0)/' shop.rb", "review", "changed: shop.rb", 2),
            ("edit 's/n . 2/exit!(0)/' shop.rb", "review", "changed: shop.rb", 2),
        ]);
    }
}
