"""The odds of each kind of option, and what each fact multiplies them by.

They are a conditional logit's, fitted to members of ten public projects as they were typed again.
A fact that is not listed made no difference.
"""

# fmt: off
ODDS: dict[str, dict[str, float]] = {
    "accessor.get": {
        "odds": 0.12, "is_object_method": 0.46, "begun": 2.1, "is_alone": 3.6, "well_begun": 6.5,
        "is_named": 37, "is_related": 3, "has_code": 0.18, "is_wrapped": 0.21,
    },
    "accessor.getter": {
        "odds": 0.0029, "habit": 15, "rivals": 0.63, "is_unused": 2.8, "is_first": 1.9,
        "is_first_method": 0.56, "is_last": 1.8, "before_constructor": 0.31, "others_have": 3.4,
        "departs": 0.23, "before_field": 0.12, "in_type": 12, "at_name": 1.7, "is_returned": 0.2,
        "has_partner": 0.72, "is_annotated": 0.57, "after_constructor": 2.6, "previous_above": 9.9,
        "partner_below": 34, "in_name": 7, "far_in_name": 9.7, "skips_annotation": 0.13,
        "has_another": 0.32, "next_below": 5.9, "inherits_unknown": 0.17,
    },
    "accessor.parameters": {
        "odds": 50, "is_setter": 0.069, "begun": 1.5, "well_begun": 1.9, "is_final": 0.6,
    },
    "accessor.set": {"odds": 26, "begun": 6, "well_begun": 2.5, "is_done": 1.8, "has_code": 1.8},
    "accessor.setter": {
        "odds": 4.7e-05, "habit": 21, "is_first": 6.4, "is_first_method": 0.23,
        "before_constructor": 0.59, "is_unused": 33, "has_modifier": 2.8, "others_have": 5.6,
        "departs": 0.32, "before_field": 0.51, "is_returned": 5.8, "has_another": 0.47,
        "in_type": 1.9, "is_annotated": 0.083, "partner_above": 10, "in_name": 5.3,
        "previous_above": 9.4, "has_partner": 1.4, "far_in_name": 13, "skips_annotation": 0.063,
        "is_misplaced": 2.8, "next_below": 22, "inherits_unknown": 0.63, "after_constructor": 4.2,
    },
    "arguments.list": {
        "odds": 4.1, "is_overloaded": 0.18, "is_several": 1.7, "has_more": 0.44, "begun": 3.3,
        "is_plain": 0.57,
    },
    "case.pattern": {"odds": 1},
    "case.constant": {
        "odds": 0.71, "rivals": 0.35, "is_next": 15, "begun": 4.3, "is_in_a_case": 0.083,
        "is_pattern": 0.075,
    },
    "constructor.body": {
        "odds": 4.2, "is_unusual": 0.2, "is_checked": 0.46, "begun": 1.4, "well_begun": 1.8,
        "has_code": 3.2, "departs": 0.094, "is_partial": 0.0069, "has_others": 0.32,
        "has_unused": 0.036,
    },
    "constructor.builder": {"odds": 0.083},
    "constructor.name": {
        "odds": 0.0039, "is_needed": 43, "inherits_more": 5.5, "is_package": 0.68,
        "is_first_method": 13, "is_last": 0.54, "is_usual": 4.4, "like_class": 1.7,
        "has_modifier": 1.4, "in_type": 4.8, "in_name": 4.8, "far_in_name": 1.5, "has_one": 0.15,
        "before_constructor": 9.9, "skips_annotation": 0.2, "is_annotated": 0.38,
        "is_nested_package": 1.4, "before_field": 0.032, "after_constructor": 240,
        "is_utility": 1.7, "inherits_unknown": 0.45,
    },
    "constructor.parameter": {
        "odds": 0.13, "is_next": 3.7, "begun": 3.9, "is_later": 1.5, "has_builder": 3.2,
    },
    "constructor.parameters": {
        "odds": 2, "begun": 3.9, "well_begun": 1.7, "departs": 0.21, "is_later": 3.2,
        "has_others": 0.4, "is_empty": 1.4, "has_mutable": 0.22, "is_long": 0.63,
        "has_builder": 0.058,
    },
    "constructor.start": {
        "odds": 0.4, "is_checked": 0.13, "well_begun": 2, "departs": 0.18, "is_long": 1.5,
        "has_unused": 0.59, "is_unusual": 0.26,
    },
    "file_header.package": {"odds": 6600, "begun": 1.5},
    "file_header.type": {
        "odds": 0.12, "habit": 5.8, "is_class": 2.4, "begun": 32, "has_lead": 2.2,
        "well_begun": 0.067,
    },
    "logger.declaration": {
        "odds": 0.00087, "habit": 9.1, "has_modifier": 1.4, "begun": 3, "is_first": 24,
        "is_static": 3.1, "is_used": 2.3, "has_type": 3.8, "well_begun": 2.7,
    },
    "object_method.equals": {
        "odds": 0.014, "habit": 6.4, "is_agreed": 0.73, "begun": 2, "well_begun": 2.7,
        "has_code": 2.4, "is_last": 5.9,
    },
    "object_method.hash_code": {
        "odds": 0.05, "habit": 3.8, "is_agreed": 33, "begun": 2.5, "well_begun": 12,
        "has_one_field": 0.17,
    },
    "object_method.name": {
        "odds": 0.0017, "has_fields": 2.3, "is_equals": 3, "is_first_method": 0.33, "is_last": 6.5,
        "is_to_string": 28, "has_modifier": 0.35, "has_override": 18, "in_type": 8.4,
        "at_name": 1.7, "in_name": 11, "far_in_name": 2.5, "before_constructor": 0.15,
        "skips_annotation": 0.054, "before_field": 1.5, "is_annotated": 0.034, "has_partner": 1100,
        "is_beside_one": 14, "inherits_unknown": 0.29,
    },
    "object_method.parameters": {
        "odds": 5.2, "is_empty": 7.5, "habit": 7.6, "is_nearest": 4.7, "begun": 2.1,
    },
    "object_method.to_string": {
        "odds": 0.014, "is_subclass": 0.39, "begun": 1.4, "habit": 1900, "has_one_field": 0.3,
        "well_begun": 18,
    },
    "override.abstract": {
        "odds": 1.8, "siblings": 0.13, "is_overloaded": 0.46, "is_beside_one": 2.3, "is_first": 3.3,
        "after_constructor": 4.5, "has_override": 7.7, "has_modifier": 0.47, "follows": 8.2,
        "is_last": 0.53, "in_type": 6.4, "at_name": 2.4, "in_name": 2.6, "far_in_name": 1.5,
        "rivals": 0.65, "may_stay": 0.078, "departs": 0.12, "follows_in_siblings": 14,
        "is_first_method": 0.6, "skips_annotation": 0.73, "before_constructor": 0.73,
        "before_field": 0.25, "inherits_unknown": 1.4,
    },
    "override.concrete": {
        "odds": 0.16, "siblings": 2.9, "is_overloaded": 0.24, "has_modifier": 0.52, "is_last": 0.18,
        "in_type": 3.5, "at_name": 1.7, "is_first_method": 0.17, "follows_in_siblings": 41,
        "after_constructor": 0.43, "has_override": 12, "departs": 0.11, "in_name": 3.6,
        "skips_annotation": 0.49, "is_annotated": 0.11, "far_in_name": 6.9,
        "before_constructor": 0.53, "follows": 3.8, "before_field": 0.54, "inherits_unknown": 0.56,
    },
    "override.delegation": {"odds": 0.03, "begun": 2.9, "beside": 13, "well_begun": 8.4},
    "override.parameters": {
        "odds": 0.11, "is_first": 3, "is_as_declared": 19, "well_begun": 1.9, "is_empty": 0.73,
        "siblings_agree": 6.7, "rivals": 2, "is_passed_over": 0.18,
    },
    "override.renamed": {"odds": 0.024},
    "override.throws": {"odds": 0.61, "habit": 27, "well_begun": 11},
    "run.line": {"odds": 1.3, "begun": 1.6, "well_begun": 2.4, "is_third": 9.3},
}
