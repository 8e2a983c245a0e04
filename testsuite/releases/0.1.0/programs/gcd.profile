{
  "format": "sysyc-profile",
  "version": 1,
  "functions": {
    "gcd": {
      "fingerprint": "faa97e12464fd2d7",
      "branches": [
        {
          "held": 1,
          "failed": 3,
          "mispredicted": 1
        }
      ]
    },
    "main": {
      "fingerprint": "cbf29ce484222325",
      "branches": []
    }
  }
}
