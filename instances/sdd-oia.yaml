# The variant is RSBench's generator: its rules, which never read `clear` or `follow`, and the scenes that it can draw.
# RSBench's models reason with the rules of bdd-oia instead.
description: Driving decisions from 21 concepts, on all 2,560 synthetic scenes (RSBench, the generator's rules)
slots:
  green_light: bool
  follow: bool
  clear: bool
  red_light: bool
  stop_sign: bool
  car: bool
  person: bool
  rider: bool
  other_obstacle: bool
  left_lane: bool
  left_green_light: bool
  left_follow: bool
  no_left_lane: bool
  left_obstacle: bool
  left_solid_line: bool
  right_lane: bool
  right_green_light: bool
  right_follow: bool
  no_right_lane: bool
  right_obstacle: bool
  right_solid_line: bool
define:
  must_stop: any(car, person, rider, other_obstacle, stop_sign, red_light and not green_light)
  front: >
    sum(red_light, green_light, stop_sign) <= 1 and sum(car, other_obstacle, follow) <= 1
    and clear != any(car, person, rider, other_obstacle)
  derived: >
    left_green_light == green_light == right_green_light and no_left_lane != left_lane and no_right_lane != right_lane
  left_plain: not any(left_follow, left_obstacle, left_solid_line)
  right_plain: not any(right_follow, right_obstacle, right_solid_line)
  left_usual: not (left_follow and any(left_obstacle, left_solid_line)) if left_lane else left_plain
  right_usual: not (right_follow and any(right_obstacle, right_solid_line)) if right_lane else right_plain
  # In a turn scene one lane is free, and the other side has no lane but does have a car to follow or an obstacle.
  left_turn: >
    left_lane and not any(left_obstacle, left_solid_line, right_lane, right_solid_line)
    and right_follow != right_obstacle
  right_turn: >
    right_lane and not any(right_obstacle, right_solid_line, left_lane, left_solid_line)
    and left_follow != left_obstacle
  sides: left_usual and right_usual or any(left_turn, right_turn) and not any(red_light, stop_sign)
label:
  stop: must_stop
  forward: not must_stop
  left: any(left_lane, left_green_light, left_follow) and not any(no_left_lane, left_obstacle, left_solid_line)
  right: any(right_lane, right_green_light, right_follow) and not any(no_right_lane, right_obstacle, right_solid_line)
architecture: rewired
support: {where: front and derived and sides}
