- doc: From nothing to the scores
  job: {Depth of the tumour: 60, Random seed: 1}
  outputs:
    Checks:
      asserts: {has_text: {text: The reads agree with the truth}}
    True small variants:
      asserts: {has_text: {text: CLONE=left, n: 300}}
    Scores:
      asserts: {has_text_matching: {expression: '2A\tclusters\t0\.[6-9]'}}
    Pictures of the reconstruction:
      element_tests:
        Trees:
          asserts: {has_image_width: {min: 400}}
